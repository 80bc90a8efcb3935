"""Fixed word lists for search: stop words, common words and Russian endings.

A small folder cannot show that "test" is in every other prompt and "webhook" is not. The lists are
model-written, and stay strings because splitting one is cheaper than loading a literal.
"""

STOP_WORDS = """
a about after again all also am an and any are aren as at be because been before being both but by
can cannot could couldn d did didn do does doesn doing don each either for from had hadn has hasn
have haven having he her here hers him his how i if in into is isn it its itself just ll m may me
might must my myself no nor not of on or our ours please re s shall she should shouldn so some such
t than that the their theirs them then there these they this those to too until us ve very was wasn
we were weren what when where whether which while who whom whose why will with won would wouldn you
your yours yourself
а без бы был была были было быть в вам вас во вот все вы где да для до его ее если есть еще же за и
из или их к как когда ко кто ли меня мне мы на надо нам нас не нет но ну о об он она они оно от по
пожалуйста почему при с со так там то тут ты у уже что чтобы эта эти это этот я
al con das de del dem den der des die du ein eine el en es est et fur ich ist la las le les los mit
nicht para por pour que sie um un una und une von zu
"""
"""Words that are never indexed or searched for."""

COMMON_WORDS = """
able above accept across act actual actually add address advice afternoon against ago agree ahead
allow almost alone along already alright alternative although always amazing among amount another
answer anybody anyone anything anyway anywhere apart appear apply appreciate approach approve area
around ask assume attempt available avoid aware away awesome back bad base basic basically become
begin beginner behind believe below best better between big bigger bit book bottom break brief
briefly bring broke broken brought bunch busy buy bye call came care careful carefully carry case
catch cause certain chance change check cheers choice choose chose clean clear clearer clearly close
come common compare complete completely concise confirm confuse consider consistent contain continue
cool copy correct correctly count couple course cover create current currently cut day deal decide
decision deep definitely describe description detail difference different difficult direct directly
discuss done double doubt down draft drop during earlier early easier easily easy edge eight else
end enough entire especially even evening ever every everybody everyone everything everywhere exact
exactly example excellent except exist expect explain explanation extra fact fair fall family far
fast faster favorite feel felt few figure fill final finally find fine finish first five focus
follow forget forgot forward found four free fresh friend front full fully fun further gave general
generate get give given glad go goal goes gone good got great group guess half hand handle happen
happy hard head hear hello help hey hi high hmm hold home honest hope hour house however huge idea
ignore imagine important improve include indeed inside instead interest item job keep kept kind knew
know known large larger last late later latest learn least leave left less let level life like
likely little live long longer look lose lost lot love low made main make manage many matter maybe
mean meant meet mention middle mind mine minor minute miss mistake moment month more morning most
mostly move much name near nearly necessary need never new next nice night nine none nope normal
note nothing notice now number obvious odd off often oh ok okay old once one only onto oops open
opinion option order original other otherwise out outside over overall own paragraph part particular
past people per perfect perhaps person pick piece place plain plan play plus point possible prefer
prepare pretty previous probably problem proceed proper properly propose provide pull purpose put
question quick quickly quite rather read readable ready real really reason recent recommend remain
remember remind repeat replace reply rest result right rough said same save saw say second section
see seem seen send sense sentence separate set seven several share short shorter show shown side
similar simple simpler simplify simply since single six size skip slightly slow small smaller solve
somebody someone something sometimes somewhere soon sorry sort sound speak specific spend split
stand start stay step still stop story strange stuck stuff suggest suggestion summarize summary
suppose sure switch take taken talk team tell ten thank thing think third though thought three
through tidy time tiny today together told tomorrow tonight took top total touch toward tried true
try turn twice two under understand unless up upon use useful usual usually via wait walk want watch
way week weekend weird welcome well went whatever whenever whole wish within without wonder word
work world worry worse worth wow write written wrong wrote year yeah yep yes yesterday yet
app application argument branch bug build class code codebase command comment commit debug delete
dev diff directory doc docstring document documentation edit error execute fail failure feature file
fix folder format function git helper implement implementation import input install issue lgtm line
lint linter list log merge message method module output pass paste pr print program project push ran
readme rebase redo refactor remove rename repo repository request rerun return revert review rewrite
run script ship stash status string suite task test text todo tool type typo undo unit update user
value variable version github hub hint temporary
давай дальше делать добавь запусти изменения исправь код можешь можно нужно объясни ошибка покажи
посмотри привет проверь продолжай работает раз сделай сейчас снова спасибо теперь тест только файл
хорошо
一下 一个 不是 为什 什么 他们 代码 以及 但是 你好 使用 修复 修改 可以 因为 如何 如果 好的 已经 帮我
应该 必须 怎么 我们 所以 提交 文件 时候 是否 检查 没有 测试 现在 继续 谢谢 运行 这个 这样 那个 错误
问题 需要 テス スト 実行 修正 確認 続 테스트 실행 수정 확인 계속 감사합니다 해주세요 줘 코드 파일
"""
"""Plain English, and the routine words of any repository.

They count in ranking, but say little about the subject.
"""

PARTICLES = "的了吗呢吧啊是我你他她它这那请把被和也都就很을를은는"
"""Chinese and Korean particles, which cannot be removed before letters are paired."""

RUSSIAN_ENDINGS = """
а е и о у ы ь ю я ам ах ая ев ее еи ем ет ею ие ии им ит их ию ия ов ое ои ом ся ую ут ые ыи ым ых
ют ям ях яя ает ами ать его ему ием ими ить иях ого ому ыми ями ять ают иями ится ется
"""
"""Russian word endings, as they are after folding, which turns й into и."""
