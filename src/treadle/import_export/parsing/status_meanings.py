"""The meanings of the source's statuses, from the user's mappings or else their usual names.

An unknown status is refused, never guessed.
"""

import re
import shlex
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import cache, lru_cache

from treadle.errors import BadInput
from treadle.import_export.parsing import masking
from treadle.import_export.records import ImportIssue, ParsedBoard, StatusCategory
from treadle.util.text import abbreviate_list, escape_controls, plural

STATUS_NAMES: dict[StatusCategory, str] = {
    "waiting": """
        waiting to start, to do, open, new, pending, backlog, ready, ready to start, not started,
        unstarted, planned, next, up next, queued, selected, idea, ideas, inbox, triage, spec,
        ready for dev, ready for development, selected for development, reopened,
        à faire, ouvert, ouverte, nouveau, non commencé,
        zu erledigen, zu tun, offen, neu, geplant, ausstehend, nicht begonnen,
        por hacer, pendiente, abierto, abierta, nuevo, nueva, sin empezar,
        a fazer, para fazer, por fazer, pendente, aberto, aberta, novo, não iniciado,
        da fare, aperto, nuovo, te doen, nieuw, att göra, do zrobienia, nowe, yapılacak,
        к выполнению, сделать, открыта, открыто, новая, до виконання,
        未着手, 未対応, 未完了, 待办, 待辦, 待处理, 待處理, 未开始, 未開始, 未完成, 할 일, 예정
    """,
    "parked": """
        draft, blocked, hold, on hold, paused, deferred, postponed, icebox, someday,
        bloqué, bloquée, en pause, reporté, brouillon,
        blockiert, pausiert, zurückgestellt, entwurf,
        bloqueado, bloqueada, en espera, em espera, pausado, aplazado, adiado, borrador, rascunho,
        bloccato, sospeso, bozza, geblokkeerd, blockerad, zablokowane, wstrzymane, engellendi,
        заблокировано, заблокирована, отложено, отложена, черновик, відкладено,
        保留, 保留中, 下書き, 阻塞, 已阻塞, 暂停, 暫停, 草稿, 보류
    """,
    "active": """
        in progress, work in progress, doing, wip, started, active, working, running, ongoing,
        in development, developing, building, implementing,
        en cours, in arbeit, in bearbeitung, begonnen,
        en curso, en progreso, en proceso, haciendo, em andamento, em progresso, em curso, fazendo,
        in corso, bezig, in uitvoering, in behandeling, pågår, pågående, i gang, w toku, w trakcie,
        devam ediyor, в работе, в процессе, в роботі,
        進行中, 対応中, 作業中, 処理中, 进行中, 处理中, 處理中, 진행 중
    """,
    "review": """
        review, in review, under review, reviewing, code review, peer review, needs review,
        to review, awaiting review, pending review, ready for review, qa, in qa, ready for qa,
        test, in test, testing, in testing,
        en revue, en relecture, à relire, à valider, à tester, prüfung, in prüfung, zur prüfung,
        revisión, en revisión, en pruebas, revisão, em revisão, em teste, in revisione,
        ter beoordeling, granskning, do przeglądu, incelemede,
        на проверке, ревью, на ревью, тестирование, на перевірці,
        レビュー, レビュー中, レビュー待ち, 审核中, 審核中, 待审核, 评审中, 测试中, 검토 중, 리뷰
    """,
    "done": """
        done, complete, completed, closed, finished, resolved, fixed, shipped, released, deployed,
        delivered, merged, live,
        terminé, terminée, fait, faite, fini, fermé, fermée, résolu, livré, achevé,
        erledigt, fertig, abgeschlossen, geschlossen,
        hecho, hecha, terminado, terminada, completado, completada, finalizado, finalizada, cerrado,
        cerrada, resuelto, feito, feita, concluído, concluída, fechado, resolvido,
        fatto, completato, finito, chiuso, gedaan, voltooid, afgerond, gesloten,
        färdig, ferdig, færdig, zrobione, zakończone, hotovo, tamamlandı, bitti,
        готово, выполнено, выполнена, сделано, завершено, завершена, закрыто, закрыта, виконано,
        完了, 対応済み, 完成, 已完成, 已关闭, 已關閉, 완료
    """,
    "cancelled": """
        cancelled, canceled, won't do, won't fix, will not do, not planned, rejected, declined,
        abandoned, dropped, discarded, duplicate, obsolete, invalid, archived, deleted,
        annulé, annulée, abandonné, abandonnée, rejeté, rejetée, refusé, doublon,
        abgebrochen, storniert, verworfen, abgelehnt, duplikat,
        cancelado, cancelada, descartado, descartada, rechazado, anulado, rejeitado, duplicado,
        annullato, scartato, rifiutato, geannuleerd, afgewezen, avbruten, anulowane, odrzucone,
        zrušeno, iptal, iptal edildi, отменено, отменена, отклонено, отклонена, скасовано,
        中止, キャンセル, 却下, 取り消し, 取消, 已取消, 已拒绝, 취소, 취소됨
    """,
}
"""The usual names of statuses, by meaning. A name that could mean two things is left out."""

_CHOICES = "waiting, parked (open, but not ready), active, review, done or cancelled"
_MAX_SUGGESTED_FLAGS = 20


@lru_cache(maxsize=1024)
def normalize_status(status: str) -> str:
    """Remove the letter case, spacing and punctuation in which a status's spellings differ."""
    plain = unicodedata.normalize("NFKC", status).casefold()
    return re.sub(r"[\s_'’.-]", "", plain) or plain


def strip_accents(text: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))


def _letters_only(status: str) -> str:
    """Normalise a status, and also remove accents and the emoji that decorate a column."""
    return re.sub(r"[\W_]", "", strip_accents(normalize_status(status)))


@cache
def _categories_by_name() -> dict[str, StatusCategory]:
    return {
        _letters_only(name): category
        for category, names in STATUS_NAMES.items()
        for name in names.split(",")
    }


@lru_cache(maxsize=1024)
def category_by_name(status: str) -> StatusCategory | None:
    """Return the category of a usual name, or of one like `Design Review` or `Dev in Progress`."""
    if category := _categories_by_name().get(_letters_only(status)):
        return category
    ending = re.search(r"(?i)(?<!not)[ _-](review|in[ _-]progress)$", status[-40:])
    return category_by_name(ending[1]) if ending else None


def _parse_mapping(written: str) -> tuple[str, StatusCategory]:
    name, _, meaning = (part.strip() for part in written.rpartition("="))
    exact = next(
        (category_name for category_name in STATUS_NAMES if category_name == meaning.lower()), None
    )
    category = exact or category_by_name(meaning)
    if not (name and category):
        message = f"{written[:100]!r} does not map a status."
        raise BadInput("invalid_argument", message, f"Write NAME=MEANING, one of {_CHOICES}.")
    return name, category


class StatusMeanings:
    """The meanings of one import's statuses. `mappings` are the user's `NAME=MEANING`."""

    def __init__(self, mappings: Iterable[str] = ()) -> None:
        self._mappings = {
            normalize_status(name): (name, category)
            for name, category in map(_parse_mapping, mappings)
        }
        self._unknown = Counter[str]()
        self._used: set[str] = set()

    def mapped_category(self, status: str) -> StatusCategory | None:
        if not self._mappings or (key := normalize_status(status)) not in self._mappings:
            return None
        self._used.add(key)
        return self._mappings[key][1]

    def known_category(self, status: str) -> StatusCategory | None:
        return self.mapped_category(status) or category_by_name(status)

    def task_category(self, status: str, category: StatusCategory | None) -> StatusCategory:
        """Return a task's category: the user's mapping, or else the reader's `category`.

        If there is neither, `finish` will refuse the import.
        """
        category = self.mapped_category(status) or category
        if category is None:
            self._unknown[status] += 1
        return category or "parked"

    def _unknown_status_error(self, path: str) -> BadInput:
        names, counts = dict[str, str](), Counter[str]()
        for status, count in self._unknown.items():
            name = escape_controls(masking.mask(status)[:200])
            counts[names.setdefault(normalize_status(status), name)] += count
        listed = abbreviate_list(
            [f"{name!r} ({plural(n, 'task')})" for name, n in counts.items()], 5
        )
        suggested = [f"{name}={category}" for name, category in self._mappings.values()]
        suggested += [f"{name}=MEANING" for name in list(counts)[:_MAX_SUGGESTED_FLAGS]]
        flags = " ".join(f"--status {shlex.quote(mapping)}" for mapping in suggested)
        return BadInput(
            "unknown_status",
            f"{path} does not say what these statuses mean: {listed}. Nothing was imported.",
            f"Import it again with {flags}, where MEANING is {_CHOICES}.",
            f"Import it again with statuses={suggested!r}, where MEANING is {_CHOICES}.",
            statuses=list(counts),
        )

    def finish(self, parsed: ParsedBoard) -> None:
        """Refuse the import if a task's status has no meaning, and warn of unused mappings."""
        if self._unknown:
            raise self._unknown_status_error(parsed.path)
        parsed.mapped = sorted(self._used)
        for key, (name, _) in self._mappings.items():
            if key not in self._used:
                parsed.warnings.append(ImportIssue("unused_status", f"No task is in {name!r}."))
