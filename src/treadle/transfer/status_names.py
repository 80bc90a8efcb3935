"""The usual names of statuses, by meaning. A name that could mean two things is left out."""

from treadle.transfer.records import Stage

STATUS_NAMES: dict[Stage, str] = {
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
