PRAGMA journal_mode = WAL;
BEGIN;
CREATE TABLE store (
    id TEXT NOT NULL,
    version INTEGER NOT NULL
);
INSERT INTO store VALUES ('b811ac95fd1d74f9', 7);
CREATE TABLE projects (
    id TEXT PRIMARY KEY,
    number INTEGER NOT NULL UNIQUE,
    repository TEXT NOT NULL, 
    workflow TEXT, 
    workflow_from TEXT, 
    head_seq BIGINT NOT NULL DEFAULT 0,
    head_hash TEXT NOT NULL DEFAULT ''
, memory_version BIGINT, moved_to TEXT, mover TEXT);
INSERT INTO projects VALUES ('shop', 1, 'shop', '{"name": "custom", "initial": "todo", "statuses": [{"id": "todo", "label": "todo"}, {"id": "doing", "label": "Being done", "active": true}, {"id": "review", "label": "review"}, {"id": "done", "label": "done", "terminal": true}, {"id": "dropped", "label": "dropped", "terminal": true, "failure": true}], "transitions": {"todo": ["doing", "dropped"], "doing": ["todo", "review", "done"], "review": ["doing", "done"], "done": [], "dropped": []}, "on_claim": "doing", "on_release": "todo", "on_done": "review", "on_merge": "done"}', '/tmp/treadle-release-7/test_fill_postgresql_0/shop/.git', 58, '2ae6f3677993ad0a959ea077f45d16993a3f6372a13739e9572ef69de138ef4c', NULL, NULL, NULL);
INSERT INTO projects VALUES ('blog', 2, 'blog', NULL, NULL, 9, '11bf0d2ef2a609dd1d989577614481051af8ff905247750e30a60fef6f300e7d', 1798519300557, NULL, NULL);
CREATE TABLE clones (
    common TEXT PRIMARY KEY,
    project TEXT NOT NULL,
    repository TEXT NOT NULL,
    main TEXT NOT NULL,
    origin TEXT,
    config_text TEXT,
    config TEXT NOT NULL, 
    workflow_text TEXT
, access TEXT);
INSERT INTO clones VALUES ('/tmp/treadle-release-7/test_fill_postgresql_0/shop/.git', 'shop', 'shop', '/tmp/treadle-release-7/test_fill_postgresql_0/shop', NULL, '[checks]
test = "! git grep --line-number BROKEN -- ''*.txt''"

[lanes.script]
command = ["sh", "-c", ". /tmp/treadle-release-7/test_fill_postgresql_0/scripts/library; cat > \"$SHOP/$TREADLE_RUN.$TREADLE_ROUND.$TREADLE_ROLE\"; . \"$SHOP/$TREADLE_TASK\""]

[lanes.judge]
command = ["sh", "-c", ". /tmp/treadle-release-7/test_fill_postgresql_0/scripts/library; cat > \"$SHOP/$TREADLE_RUN.$TREADLE_ROUND.$TREADLE_ROLE\"; . \"$SHOP/review\""]

[lanes.spent]
command = ["sh", "-c", ". /tmp/treadle-release-7/test_fill_postgresql_0/scripts/library; cat > \"$SHOP/$TREADLE_RUN.$TREADLE_ROUND.$TREADLE_ROLE\"; . \"$SHOP/spent\""]

[run]
lane = "script"
merge = "auto"
rounds = 1
reviewers = ["judge"]

[plan_gate]
seats = ["judge"]
', '{}', 'statuses:
  - todo
  - {id: doing, label: Being done, active: true}
  - review
  - {id: done, terminal: true}
  - {id: dropped, terminal: true, failure: true}
transitions:
  todo: [doing, dropped]
  doing: [todo, review, done]
  review: [doing, done]
', NULL);
INSERT INTO clones VALUES ('/tmp/treadle-release-7/test_fill_postgresql_0/blog/.git', 'blog', 'blog', '/tmp/treadle-release-7/test_fill_postgresql_0/blog', '/tmp/treadle-release-7/test_fill_postgresql_0/origin.git', NULL, '{}', NULL, NULL);
INSERT INTO clones VALUES ('@ana.e529a86f:/tmp/treadle-release-7/test_fill_postgresql_0/ana/shop/.git', 'blog', 'blog', '@ana.e529a86f:/tmp/treadle-release-7/test_fill_postgresql_0/ana/shop', '/tmp/treadle-release-7/test_fill_postgresql_0/origin.git', NULL, '{}', NULL, NULL);
CREATE INDEX clones_by_origin ON clones (origin);
CREATE TABLE events (
    project TEXT NOT NULL,
    seq BIGINT NOT NULL,
    format INTEGER NOT NULL,
    at BIGINT NOT NULL,
    actor TEXT NOT NULL,
    handle TEXT NOT NULL,
    kind TEXT NOT NULL,
    task BIGINT,
    data TEXT NOT NULL,
    hash TEXT NOT NULL,
    texts TEXT, 
    PRIMARY KEY (project, seq)
);
INSERT INTO events VALUES ('shop', 1, 1, 1798519275693, 'operator', 'operator', 'project.create', NULL, '{}', '9878c6ac8d0fb41c1b3bb3628b27af303e771d415529b9df3ee5e6af6676291a', NULL);
INSERT INTO events VALUES ('shop', 2, 1, 1798519275730, 'operator', 'operator', 'project.clone', NULL, '{"repository":"shop"}', '64ad0b72abff715e836fbfd1285e53a16543358bb8c6655646cc50672bb2be5a', NULL);
INSERT INTO events VALUES ('shop', 3, 1, 1798519276017, 'operator', 'operator', 'project.workflow', NULL, '{"digests":{"definition":"7389c2c0492bc20207d900b190cec91f1006ea2061db38e068ab645667bfb8d3"}}', '4ab6ded25ea87889e4680fe0fdca9856912a8e408aa9a5ace6e04a204e4a9b66', '{"definition":["7a2568c4e8eeb31b013b3a81","{\"name\": \"custom\", \"initial\": \"todo\", \"statuses\": [{\"id\": \"todo\", \"label\": \"todo\"}, {\"id\": \"doing\", \"label\": \"Being done\", \"active\": true}, {\"id\": \"review\", \"label\": \"review\"}, {\"id\": \"done\", \"label\": \"done\", \"terminal\": true}, {\"id\": \"dropped\", \"label\": \"dropped\", \"terminal\": true, \"failure\": true}], \"transitions\": {\"todo\": [\"doing\", \"dropped\"], \"doing\": [\"todo\", \"review\", \"done\"], \"review\": [\"doing\", \"done\"], \"done\": [], \"dropped\": []}, \"on_claim\": \"doing\", \"on_release\": \"todo\", \"on_done\": \"review\", \"on_merge\": \"done\"}"]}');
INSERT INTO events VALUES ('shop', 4, 1, 1798519276027, 'operator', 'operator', 'task.create', 1, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"dd20021e2b46d24b87db8c7fd40e728c1147d81f6ad11cc5eb781c7ee76d3536","body":"9ff053723020583bceaa6cfccaee4d99be88c4aecc0a2b95da3a511dec2d5767"}}', '49d31cdc56d4bcad6309082ebe4885c2eccd739fc7bfe34c92659cd076877516', '{"title":["72b5cbbd506b01401fea26ed","Count to one"],"body":["e83dcdad1ef7a21f85130770",""]}');
INSERT INTO events VALUES ('shop', 5, 1, 1798519282965, 'operator', 'operator', 'run.stage', NULL, '{"run":1,"task":1,"digest":"e0feb92e33369439b038d94e3c3a09eaf35176daddbf94168fb31194122ed7f6"}', '7efa139f9109622abe0d30ab8b746c9b785f3222adb172e93536c98af87537af', NULL);
INSERT INTO events VALUES ('shop', 6, 1, 1798519282991, 'operator', 'operator', 'run.fire', NULL, '{"run":1,"digest":"e0feb92e33369439b038d94e3c3a09eaf35176daddbf94168fb31194122ed7f6"}', '553981de2060f3511b7e4f34d478cf8e63fcac228c2419c9a6edfff5983a2935', NULL);
INSERT INTO events VALUES ('shop', 7, 1, 1798519283016, 'operator', 'operator', 'task.claim', 1, '{"rev":2,"set":{"status":"doing","assignee":"903e2861afff4890","claimed_at":1798519283013},"from":"todo","holder":"run-1"}', '61194bf2aacb144b2f8c70810b8860e0b3da6ed6432477aedc89046f6bfb93fb', NULL);
INSERT INTO events VALUES ('shop', 8, 1, 1798519284555, '903e2861afff4890', 'run-1', 'run.launch', NULL, '{"run":1,"lane":"script","role":"write","epoch":2,"excuse":null,"ended":"exit","status":0}', '079d827a6d7ff6dc1e9fc8634e486e16b06d20f86d725f290da09cd8e9947518', NULL);
INSERT INTO events VALUES ('shop', 9, 1, 1798519284562, '903e2861afff4890', 'run-1', 'run.report', NULL, '{"run":1,"round":1,"digests":{"report":"73e412ec2a0117751268bb99baa2283e964e55a0b0a4b64d9cb944684a82976f"}}', '6c97071f4b82171fb133102125f3c3a84bdbeb746a43cc562d73ff0658536453', '{"report":["fa03421c6d4afd14f9df69f7",""]}');
INSERT INTO events VALUES ('shop', 10, 1, 1798519284714, '903e2861afff4890', 'run-1', 'run.commit', NULL, '{"run":1,"commit":"a4e594d89db3624918ceefe345f159b8b27b67fe"}', '3b9e50cde6b1a70d70d428a0e8b32624d0d6ace25933cee7c2a8daca2e24f6a0', NULL);
INSERT INTO events VALUES ('shop', 11, 1, 1798519284891, '903e2861afff4890', 'run-1', 'gate.verdict', NULL, '{"run":1,"round":1,"gate":"credentials","commit":"a4e594d89db3624918ceefe345f159b8b27b67fe","outcome":"pass"}', '491b15397e4557348c36542a8eea03ded3d3b8bd3be2104ed40fb512e1b973a5', NULL);
INSERT INTO events VALUES ('shop', 12, 1, 1798519284923, '903e2861afff4890', 'run-1', 'gate.verdict', NULL, '{"run":1,"round":1,"gate":"diff","commit":"a4e594d89db3624918ceefe345f159b8b27b67fe","outcome":"pass"}', '018b76f16460f32144d2ba0555d2ab48418cc724455b0e3d67fac012d566c81c', NULL);
INSERT INTO events VALUES ('shop', 13, 1, 1798519285013, '903e2861afff4890', 'run-1', 'gate.verdict', NULL, '{"run":1,"round":1,"gate":"check:test","commit":"a4e594d89db3624918ceefe345f159b8b27b67fe","outcome":"pass","tree":"47014b4bde152438d842bfe956a0b6c00f79298c"}', '6cd5a1ecd09cd7bc971f0f43be678139dabac34eb40ae33b59c48d1550f7f9f2', NULL);
INSERT INTO events VALUES ('shop', 14, 1, 1798519285120, '903e2861afff4890', 'run-1', 'gate.verdict', NULL, '{"run":1,"round":1,"gate":"settings","commit":"a4e594d89db3624918ceefe345f159b8b27b67fe","outcome":"pass"}', '182ad0310a223967e58d57d3763d2af6147156525b50f012f4d1af5980c235b0', NULL);
INSERT INTO events VALUES ('shop', 15, 1, 1798519285289, '903e2861afff4890', 'run-1', 'run.launch', NULL, '{"run":1,"lane":"judge","role":"review","epoch":2,"excuse":null,"ended":"exit","status":0}', 'df15fe5ce0871b63c341c7b78acc2a180eeec2bc6c9601870b93262f7c73f085', NULL);
INSERT INTO events VALUES ('shop', 16, 1, 1798519285338, '903e2861afff4890', 'run-1', 'gate.verdict', NULL, '{"run":1,"round":1,"gate":"review:judge","commit":"a4e594d89db3624918ceefe345f159b8b27b67fe","outcome":"pass","tree":"47014b4bde152438d842bfe956a0b6c00f79298c"}', '695242bba7dd68adb6deca32fa91f4a510604ed4a5788b45eb41d94ee2730348', NULL);
INSERT INTO events VALUES ('shop', 17, 1, 1798519285395, '903e2861afff4890', 'run-1', 'run.pass', NULL, '{"run":1,"commit":"a4e594d89db3624918ceefe345f159b8b27b67fe"}', '77a0d06311f02be5a71cf7e6c11c68055dfc6bc9633965ec3ebed84587f5118a', NULL);
INSERT INTO events VALUES ('shop', 18, 1, 1798519285401, '903e2861afff4890', 'run-1', 'task.move', 1, '{"rev":3,"set":{"status":"review"},"from":"doing"}', 'afe322236bdf04f2a94fd2d86dcfb98d72de63bf908d571b0144573f881d8be3', NULL);
INSERT INTO events VALUES ('shop', 19, 1, 1798519285600, '903e2861afff4890', 'run-1', 'run.receipt', NULL, '{"run":1,"task":1,"digest":"e0feb92e33369439b038d94e3c3a09eaf35176daddbf94168fb31194122ed7f6","state":"merged","reason":null,"base":"5ecfe82f994f55748c7b7deb98756a7b7c970ec9","head":"a4e594d89db3624918ceefe345f159b8b27b67fe","merged":"25287cf0af188059391bde0aea3ea5384bd242b7","pr":null,"round":1,"seconds":2,"input_tokens":null,"output_tokens":null,"cost_usd":null,"digests":{"detail":"2151948e47e0ca8f945e8a4ddafcc0c3eb98e2ec4df98ee1b513b831e4ddd27f"}}', '38745c7fc8170b3ca88bf474f77c8346ea97b72604f2dd3f5d01149480b0bc74', '{"detail":["cf50be94b22630ef9214b76d","It is in main as 25287cf0af."]}');
INSERT INTO events VALUES ('shop', 20, 1, 1798519285615, '903e2861afff4890', 'run-1', 'task.merge', 1, '{"rev":4,"set":{"status":"done","branch":"treadle/R-0001-count-to-one","assignee":null,"claimed_at":null},"from":"review","former":"run-1","digests":{"why":"6db648197cc2da7225160c80339d23168971b22793c5ab37038fc660e2538667"}}', '624809d4020ffc540ca40c79dd652c7b2d96a5384fc5824777c3427d0be88937', '{"why":["461008597832da822562d1fb","R-0001 merged"]}');
INSERT INTO events VALUES ('shop', 21, 1, 1798519285830, 'operator', 'operator', 'task.create', 2, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"54a39b7a5ca5e48d6ada1ddf456e7d4d4c26d236f544d092f35f5946398d279d","body":"ff23ba201f89c2b7569e947051ecec61d6c6cc821245fc65363340e60bdfeb9a"}}', '29779cf0c2c7cff831ee8ef2f96aa7c7f829970d12594441c2940aa1cec6fbd7', '{"title":["8ca07ac3aae331fcd9b5fb19","Count to two"],"body":["4a7a899a094e107d84e54946",""]}');
INSERT INTO events VALUES ('shop', 22, 1, 1798519285988, 'operator', 'operator', 'run.stage', NULL, '{"run":2,"task":2,"digest":"66ecd88303d646a2a761b55a5ace0165b19b26aa574b86c1318106f49a330c10"}', 'fb75be5d202ae2102da8b4b2d01332875ee8ecc15c4bec867a09d4e891957d1a', NULL);
INSERT INTO events VALUES ('shop', 23, 1, 1798519286034, 'operator', 'operator', 'run.fire', NULL, '{"run":2,"digest":"66ecd88303d646a2a761b55a5ace0165b19b26aa574b86c1318106f49a330c10"}', 'da86d4ab3738cecbdb3ef82573ce9b6f9e5f74c64c7d76c13e1acb3e45d3a7f9', NULL);
INSERT INTO events VALUES ('shop', 24, 1, 1798519286078, 'operator', 'operator', 'task.claim', 2, '{"rev":2,"set":{"status":"doing","assignee":"57951651857c5eb0","claimed_at":1798519286077},"from":"todo","holder":"run-2"}', 'fee164bab584ad83db6a17831c9ffd016762a6902370bd6cb0d94b2732c5a482', NULL);
INSERT INTO events VALUES ('shop', 25, 1, 1798519286834, '57951651857c5eb0', 'run-2', 'run.launch', NULL, '{"run":2,"lane":"spent","role":"write","epoch":2,"excuse":"quota","ended":"exit","status":75}', '9aecfb8a1e241a366be65d935dbf1b38e9884db6ed04e9390f4702998191facd', NULL);
INSERT INTO events VALUES ('shop', 26, 1, 1798519286846, '57951651857c5eb0', 'run-2', 'lane.pause', NULL, '{"lane":"spent","resumes_at":1798521086841}', '1e50c28d1d90327a96a9e8aefcaf087995f1d012121a56e8eec6fda12679c818', NULL);
INSERT INTO events VALUES ('shop', 27, 1, 1798519286932, '57951651857c5eb0', 'run-2', 'run.receipt', NULL, '{"run":2,"task":2,"digest":"66ecd88303d646a2a761b55a5ace0165b19b26aa574b86c1318106f49a330c10","state":"failed","reason":"agent_error","base":"25287cf0af188059391bde0aea3ea5384bd242b7","head":"25287cf0af188059391bde0aea3ea5384bd242b7","merged":null,"pr":null,"round":1,"seconds":0,"input_tokens":null,"output_tokens":null,"cost_usd":null,"digests":{"detail":"e4ee7b38e57f90155092d0727182de2683b323295d1ed87b3fe21ea509768450"}}', '0410c68ece716daf390a96ea37609ed7cc0f4d5711e83873c2d33925fac12fed', '{"detail":["b375f3f00c5e90571b22d2d8","spent is out of quota, and now paused."]}');
INSERT INTO events VALUES ('shop', 28, 1, 1798519286952, '57951651857c5eb0', 'run-2', 'task.release', 2, '{"rev":3,"set":{"status":"todo","assignee":null,"claimed_at":null},"from":"doing","former":"run-2","digests":{"why":"714c3f41cd281c6aebcbdded030868cb7ecf61a2eece39e6ddac2b926b16a7d1"}}', 'edd5f8b67fee5309b8f199c69109e851888fe9052f73843b4881ba0e491a723c', '{"why":["2ce845081b0777da16bd7fde","R-0002 failed: agent_error"]}');
INSERT INTO events VALUES ('shop', 29, 1, 1798519287197, 'operator', 'operator', 'task.create', 3, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":["pay"],"after":[]},"digests":{"title":"2c929fe65d3e29a5eb52cf5d314cd8dc7b8b792673fccf7a8b3a3c0f922b49d2","body":"4a4f7c10a4a452b5b50e69d72f6955d1aea2466746ecf6a1ff0fc4c5d29e7977"}}', '94870e5577f2a7bc30acf3402d69bd6e19dc3a0753370d678ebf6b958019bc7b', '{"title":["39d528fea564ccedaf7e6d11","Repair the checkout"],"body":["8f48373653dbfb17687e9387","Zoë''s café 🙂\n\n    indented"]}');
INSERT INTO events VALUES ('shop', 30, 1, 1798519287274, 'operator', 'operator', 'task.create', 4, '{"rev":1,"set":{"status":"todo","priority":1,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[3]},"digests":{"title":"7614522ce7947d56d98dcfd85d2023421939ca59cf59612f08361d58e2dee0d8","body":"6c206a18c46d9fafee8c9b667c7115407e46f26c3c27da4656b6018605e979e6"}}', 'd3f27e8e6557b4f6eb74d1ce3aef6f086bafe31628b366241c20b749f921ac93', '{"title":["733c62401d72aee958f45994","Announce it"],"body":["5ac597544cbdbd28dea88735",""]}');
INSERT INTO events VALUES ('shop', 31, 1, 1798519287374, 'operator', 'operator', 'task.create', 5, '{"rev":1,"set":{"status":"todo","priority":2,"parent":3,"source":null,"pr":null,"branch":null,"band":null,"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"81e76c1e04dc6179e7195e55ce369c6601a117f6fef095886c5eb6d726ab774a","body":"e76d4562dad038d907ee46cb60089fdad3f6528b3f8fb2a8a4773e3d205a30b1"}}', 'f35d07ced5810397c573b07f27f99dc99712ce5ab8c87ed7938067670bcc1336', '{"title":["0e72de82ea2adf37767bb8a6","Round the tax"],"body":["8136359c40281adb16a1b64a",""]}');
INSERT INTO events VALUES ('shop', 32, 1, 1798519287418, 'operator', 'operator', 'task.create', 6, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"0cd60f790249aa94792c386e8fb949cdbf2368a55c20c1fbbca9c482dbc62e40","body":"cca4378967718b01745564a0df7570b60bfc7dfd38579f415b1b272d98441ff5"}}', 'e17af0ac82b647cfa263453fdeff8f61909faa05945fd969d4ebb1f37ce32f02', '{"title":["3689be446152c11c769335b4","Take cheques"],"body":["28cfc04c0059b2dc103386f7",""]}');
INSERT INTO events VALUES ('shop', 33, 1, 1798519287503, 'operator', 'operator', 'task.move', 6, '{"rev":2,"set":{"status":"dropped"},"from":"todo"}', 'efd2e3ab57d5df16911599633f618ddfb2206a29ac86b8dfdc9f2402cb39ebae', NULL);
INSERT INTO events VALUES ('shop', 34, 1, 1798519287590, 'operator', 'operator', 'task.create', 7, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":"now","assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"4f51fdacdf11e118d5a4449388c36b412777a5f5b81594b87cb259e7a47c9fe2","body":"eb56229f177d2c5e534b9282f8c1a078dad751ce39addcb152a72ed43baf69cd"}}', '17ce0c94e23382c2042e0c93407378f67d81d082a376ce50d5f624837f48aab9', '{"title":["8ac856007d1cc10bd2de1066","Passkeys"],"body":["63c798f28f301f636a9f2c99","Sign in without a password"]}');
INSERT INTO events VALUES ('shop', 35, 1, 1798519287762, 'operator', 'operator', 'plan.submit', NULL, '{"id":"T-0007","plan":"a75a66456f695af8e4b1af8a0d0872685dce2d0a89072aa89ac543d865de20fa","digests":{"plan":"3eadf6a4151f7334a55c12f1b4b12380f0ad6f7f1e7dd5b0c08921842f80665a"}}', '159200813dc2ebdcf72b5ba13ce8b5a4e515c96f34a13931457c4d005c75a67d', '{"plan":["a6ab376934eb404727037d3d","1. Store credentials.\n"]}');
INSERT INTO events VALUES ('shop', 36, 1, 1798519287999, 'operator', 'operator', 'gate.verdict', NULL, '{"gate":"judge","plan":"a75a66456f695af8e4b1af8a0d0872685dce2d0a89072aa89ac543d865de20fa","outcome":"pass","id":"T-0007","tries":1,"cost_usd":null}', 'f7af60951c722a84a33cad0848457177430ac71558a023783306d487fe4350be', NULL);
INSERT INTO events VALUES ('shop', 37, 1, 1798519288034, 'operator', 'operator', 'gate.verdict', NULL, '{"gate":"plan","plan":"a75a66456f695af8e4b1af8a0d0872685dce2d0a89072aa89ac543d865de20fa","outcome":"pass","id":"T-0007","seats":[36],"round":1,"is_last":false}', 'c8495d24b9c0c274cc88dfb59f38661ff8bd7e8a75585a7f0e9f06686889e667', NULL);
INSERT INTO events VALUES ('shop', 38, 1, 1798519288128, 'operator', 'operator', 'task.create', 8, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"e3123761f314f80459f2847eae2ec0ca13af2cee57492f6ef64d7195938b017e","body":"21a564fae2a8682dfe7f8ca704b71b0e973f47ff903f47886caa5629e4c93435"}}', 'dd355492c94e3b8a86fe3267a67b7efb0747bee6ae2d6412c9173dcfd7fe1b1e', '{"title":["93aa2a30615d56ae76d16b98","Tidy the login"],"body":["1cf2f8f9dc3969d8dd9646bb",""]}');
INSERT INTO events VALUES ('shop', 39, 1, 1798519288244, '389bd041564c0860', 'builder', 'task.claim', 5, '{"rev":2,"set":{"status":"doing","assignee":"389bd041564c0860","claimed_at":1798519288243,"repository":"shop","touches":["src/**"]},"from":"todo","holder":"builder"}', 'bb75e624cfc75fed80ce32a8b26061d047c9a376b5812f223f8f7740169f16d0', NULL);
INSERT INTO events VALUES ('shop', 40, 1, 1798519288340, '389bd041564c0860', 'builder', 'task.handoff', 5, '{"rev":3,"set":{},"digests":{"note":"b22953faa2da59132e9ee015355f883451f57bbdfd510aada64b8c79ec9e9655","handoff":"043eb9ec9d4b4360ffd01f1756f4e86baa27925031085e88c38af77ba988deb9"}}', '24668e3c7447df2120309a7ab59b3eddd00af6e2dfbb70af381944f028bdebe8', '{"note":["b45fc7cf7b52ee7d3b82ed98","Halves go to the even cent"],"handoff":["bec409081ed09e77a69f473d","rounding"]}');
INSERT INTO events VALUES ('shop', 41, 1, 1798519291079, 'd065db9a26173c47', 'claude-1', 'task.claim', 3, '{"rev":2,"set":{"status":"doing","assignee":"d065db9a26173c47","claimed_at":1798519291073,"minutes":45,"repository":"shop","touches":["src/cart.py"]},"from":"todo","holder":"claude-1"}', '7db9c34a30051bcfd91516aa5f20740ac54c8bd54cce367f19cdb1457a210dcf', NULL);
INSERT INTO events VALUES ('shop', 42, 1, 1798519291815, 'da86dd0aa0f52242', 'codex-1', 'task.claim', 8, '{"rev":2,"set":{"status":"doing","assignee":"da86dd0aa0f52242","claimed_at":1798519291814,"minutes":45,"repository":"shop","touches":["src/auth/**"],"exclusive":true},"from":"todo","holder":"codex-1"}', '7ebc4c5456af2be3fff2378c1050fbc34acc053a77ac7c1c699c39ab626922bc', NULL);
INSERT INTO events VALUES ('shop', 43, 1, 1798519293944, 'd065db9a26173c47', 'claude-1', 'agent.report', NULL, '{"digests":{"stage":"f2dd8871b0aa901adc3bc44d1cb9cba52ac41a4fd011f4e15064b493ef83bddb","note":"b9fe805239fec0a7b6bcf416203d50026fb202bb3c7ed1966790db02664eafc6"}}', '8b4f8cf7d495162f6be8d0a38e242cea5cea0fae37b114d872ffc2fdc9b6f3b9', '{"stage":["0661717b71ce52903c634afa","testing"],"note":["7c7c80b69c06a32c5c861216","Nearly there"]}');
INSERT INTO events VALUES ('shop', 44, 1, 1798519294294, 'd065db9a26173c47', 'claude-1', 'rotation.open', NULL, '{"id":"H-0001","host":"claude","claims":["T-0003"],"runs":[],"session":"claude:4cf2accf-d784-4807-adb0-709cb7346672","orchestrates":true,"digests":{"goal":"9a4f340af7b1eb29d0b7a943e8850aba6c9c28d43f65b219a05b8bb5aae3c49f","remaining":"bc4f8e989af8fe7ae8c4c67750f7dfc3b0d4cc7539905010785a117bb374235f","step1":"66609dcd6cbb7de7030255b485b476d4bb0e62e3add9c162b1ab1de18700c7bf"}}', '975ed76b3285b2a2e59794b17cd62c36877bd397c06ecdc8de5f19b518810d6d', '{"goal":["8207f40594f94e1e0ce7c803","Refunds"],"remaining":["b0597f31eae4aa30b97eae04","The tests"],"step1":["dbb056c670c7c6a9959af7a1","Merge"]}');
INSERT INTO events VALUES ('shop', 45, 1, 1798519294666, 'da86dd0aa0f52242', 'codex-1', 'task.release', 8, '{"rev":3,"set":{"status":"todo","assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false},"from":"doing","former":"codex-1","digests":{"why":"cbc7a3ea44dbd03c7e1e0a3a3ff3420bc3c28d63e4d71b44160a5a7782876e73"}}', '5a23cdf7f5a53dc059891281934d635bdf4a5bd967029d7b48e8c7b7dd8df5a7', '{"why":["cc606fc89c83a2cd4ba958fd","the session ended"]}');
INSERT INTO events VALUES ('shop', 46, 1, 1798519295077, 'operator', 'operator', 'mail.send', NULL, '{"id":"m-ar2tgkew","thread":"m-ar2tgkew","to_project":"shop","to_actor":"389bd041564c0860","kind":"message","to":"@builder","reply_to":null,"digests":{"body":"4a7181d36603aa9dbf9b9def828513ff1f1a28be8669f8cccf444025c81c746f"}}', 'bb0a7d16602d72b19f522b33f50adfad63633fd8bc68980f7cb5d22c91eb3a1b', '{"body":["ea80b88936b8d32a63caa832","Mind the tax"]}');
INSERT INTO events VALUES ('shop', 47, 1, 1798519295365, '389bd041564c0860', 'builder', 'mail.send', NULL, '{"id":"m-22pc7m3t","thread":"m-ar2tgkew","to_project":"shop","to_actor":"operator","kind":"message","to":"@operator","reply_to":"m-ar2tgkew","digests":{"body":"59dd09769d13d3de398db34ce977b8cef949bb7bb055ae340f96b79ae61577ec"}}', '52c8b4b7c9f1f96141321da69d4fb7a131124b84f57e6d5ade2bab2c57034315', '{"body":["ddc833422b397f2bed4a1b17","I will"]}');
INSERT INTO events VALUES ('shop', 49, 1, 1798519295733, 'operator', 'operator', 'text.redact', NULL, '{"event":48}', '65cbd20aee42d495ed6a53e48acbda8cf68b0b5b60434aa6ea6c8170cfd3fb08', NULL);
INSERT INTO events VALUES ('shop', 48, 1, 1798519295534, 'operator', 'operator', 'mail.send', NULL, '{"id":"m-bhwvg4xa","thread":"m-bhwvg4xa","to_project":"shop","to_actor":"389bd041564c0860","kind":"message","to":"@builder","reply_to":null,"digests":{"body":"e46e19f1d6287d13ae47a42ff11fdf75372ea3c83beb232abea9d644b2b1f45d"}}', 'd39c3640766e3e827a5a007fc41d5a947b8cc783c8f7b132612d15cad9600722', '49');
INSERT INTO events VALUES ('shop', 50, 1, 1798519295874, '389bd041564c0860', 'builder', 'notice.post', NULL, '{"expires_at":1798548095874,"digests":{"notice":"b49e9a19acb64be7f3f27142437dcc30c068f56071f21b74a61a24303c58dff7"}}', '698a93a10c90235f8778c828bdf569635148e9d545b1eff5647256b82e97bf13', '{"notice":["f30abc859c7942bda8aa99aa","Frozen on Friday"]}');
INSERT INTO events VALUES ('shop', 51, 1, 1798519296049, '389bd041564c0860', 'builder', 'question.open', NULL, '{"num":1,"blocks":[4],"digests":{"question":"de2441a929d3d8e91435f77090f7a05b67d9c46f343541762aae2b00721eb170","option0":"f70bb25c2829568b65e3b4cd242ddaf38adbf862d3e1891e64a41ed1803e5095","option1":"fab629bfc27591c6fb25d9a070334deeae2685c8bf79cc2522d99479432973fc"}}', '536f194ad6ad75d4f088c616c1ecbf620223f4631e30696de046557e152c5fb1', '{"question":["b0983a5a3f325f2eec8d4c95","Which bank?"],"option0":["a296f128abcab3d07cbfd437","North"],"option1":["a9cea5da76a845d4d2cffa27","South"]}');
INSERT INTO events VALUES ('shop', 52, 1, 1798519296240, '389bd041564c0860', 'builder', 'question.open', NULL, '{"num":2,"blocks":[],"digests":{"question":"29603149bebd0b5306cf9d7c4b353ac76d82bbb0a906da849fb0113ebb52d60c"}}', 'c73c977a9d9b9cad6cdd9fa11491e9d38864e6c1c73ffecad83fb785f54ffd7b', '{"question":["a17866d24c658e2e07b009b2","Which currency?"]}');
INSERT INTO events VALUES ('shop', 53, 1, 1798519296401, 'operator', 'operator', 'mail.send', NULL, '{"id":"m-0w4pnpfc","thread":"m-0w4pnpfc","to_project":"shop","to_actor":"389bd041564c0860","kind":"answer","to":"@builder","reply_to":null,"digests":{"body":"41f6b166b884513de907ca53900c714a701a61a6e281a0a49602c41542919a24","subject":"fc619d68f5cfc17dd1d9b57d2d2445d60681835738ffa178c3d452d9b81bb488"}}', 'c10d81c85f7b081cffdeee6434a374fece97ff2bb75b9390913c00fd45ceac37', '{"body":["9317c514abfa13da21ff0e72","Euros"],"subject":["adfc446e249f2d3a3c17d6d4","Q-0002 answered: Which currency?"]}');
INSERT INTO events VALUES ('shop', 54, 1, 1798519296484, 'operator', 'operator', 'question.answered', NULL, '{"num":2,"reply":"m-0w4pnpfc","chosen":null}', '1fac5bf8a704ca25ace3ffedb4bbd5ff869c91c9377a6286aafbc95227f21625', NULL);
INSERT INTO events VALUES ('shop', 55, 1, 1798519296639, '389bd041564c0860', 'builder', 'effect.open', NULL, '{"num":1,"effect":"publish","digests":{"target":"0427524d08573c47fc5ae6f4980d5741d3f7739cfddb8aaedae2a5d6bf9f07ad"}}', '95be8870971c96044f639ef54e287faa142530d60994b4fe77fe22b616a2093a', '{"target":["97da5d798abef2382df97626","the price list"]}');
INSERT INTO events VALUES ('shop', 56, 1, 1798519296689, 'operator', 'operator', 'mail.send', NULL, '{"id":"m-3k4wxxtj","thread":"m-3k4wxxtj","to_project":"shop","to_actor":"389bd041564c0860","kind":"answer","to":"@builder","reply_to":null,"digests":{"body":"82ad351f8f02fff676b4412d912590a4b58f1497951b6132460a8e0175bb226d","subject":"87f2baee93b680baf5257b18e2b4a348280e5797a68ab1737435a7cdb54021dd"}}', '17c9d91e6e1125b2d51fc72b9785fe655c1caabe8f4193638d88087271c8738f', '{"body":["a284201c89b45ef533be74ef","builder may publish the price list, once, until 2026-12-29T05:41:36.687Z. This message is not the grant: make the same request again, and go ahead only if that succeeds."],"subject":["a43b090beb709fc39872e099","E-0001 approved"]}');
INSERT INTO events VALUES ('shop', 57, 1, 1798519296746, 'operator', 'operator', 'effect.approved', NULL, '{"num":1,"reply":"m-3k4wxxtj","expires_at":1798522896687}', '7fd39470607e51e0a60062223879104040031f2da30d3e8bb16bd0a46728489d', NULL);
INSERT INTO events VALUES ('shop', 58, 1, 1798519296880, 'operator', 'operator', 'access.denied', NULL, '{"host":"gemini"}', '2ae6f3677993ad0a959ea077f45d16993a3f6372a13739e9572ef69de138ef4c', NULL);
INSERT INTO events VALUES ('blog', 1, 1, 1798519297809, 'operator', 'operator', 'project.create', NULL, '{}', 'baa20076c6305302e63ee28f1b743ad485994917e8f17e584af22f3a68d1749d', NULL);
INSERT INTO events VALUES ('blog', 2, 1, 1798519297850, 'operator', 'operator', 'project.clone', NULL, '{"repository":"blog"}', '53f505e736f4a0c3eb0fea8b009f9ae00645a3aa6e5cacfc4c8bf683ee10bbf0', NULL);
INSERT INTO events VALUES ('blog', 3, 1, 1798519298750, 'operator', 'operator', 'token.create', NULL, '{"id":"ana","owner":"ana","role":"agent"}', '4e3d55ea9b4cbe81108f4401995693d9fbf4c143485bf84bfbfde8cb5371cd2f', NULL);
INSERT INTO events VALUES ('blog', 4, 1, 1798519299418, 'd36916a343499988', 'ana', 'project.clone', NULL, '{"repository":"blog","token":"ana"}', 'f9961680ad369b575c5b35b8e217a35ceab8671a135494b488d562a563470ee4', NULL);
INSERT INTO events VALUES ('blog', 5, 1, 1798519299965, 'operator', 'operator', 'token.create', NULL, '{"id":"metrics","owner":"metrics","role":"agent"}', '7761e481dfece26dd7317d87ffab15440a35ac2d5dc6e1735ba60b5b9859e72e', NULL);
INSERT INTO events VALUES ('blog', 6, 1, 1798519300177, 'operator', 'operator', 'token.revoke', NULL, '{"id":"metrics"}', 'fe3793ae886557fe24f1fe6f7be76a866ac9c14a3a720d65d0d9cc134fcb3212', NULL);
INSERT INTO events VALUES ('blog', 7, 1, 1798519300298, 'd36916a343499988', 'ana', 'task.create', 1, '{"rev":1,"set":{"status":"backlog","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"611659c5b37935610bfeb0d34e1232849fdd39849555b5eb8688bf201f96b886","body":"c6163743e2471b97ae195ef394a11ca9b38d1bbd98dc83f85d33b998b9acf9b4"},"token":"ana"}', '495e48eebadc5341d1444d3c1082731c4c30252a023b0c91aff8aaf8b8d4f34b', '{"title":["f8fb0eb7fd7cc50fcd4f280e","Write about the checkout"],"body":["47e4d6212d52868b9a81fe96",""]}');
INSERT INTO events VALUES ('blog', 8, 1, 1798519300573, 'd36916a343499988', 'ana', 'memory.write', NULL, '{"id":"ana:50a16d3a","token":"ana"}', 'cd240384dc9cbff5995ab76a7b36cc2b1e03ac4c12da1e79b4a17c99ff83d239', NULL);
INSERT INTO events VALUES ('blog', 9, 1, 1798519300757, 'operator', 'operator', 'mail.send', NULL, '{"id":"m-4hgxmwpg","thread":"m-4hgxmwpg","to_project":"shop","to_actor":null,"kind":"request","to":"project:shop","reply_to":null,"digests":{"body":"72b604cf84a0d13d9e848a8f02c57a5e0e6a94d5c3b35cf6134a7710adbdfc7f"}}', '11bf0d2ef2a609dd1d989577614481051af8ff905247750e30a60fef6f300e7d', '{"body":["12dbb21ca1433c3700032905","Send us the prices"]}');
CREATE INDEX events_by_task ON events (project, task, seq) WHERE task IS NOT NULL;
CREATE TABLE results (
    project TEXT NOT NULL,
    actor TEXT NOT NULL,
    operation TEXT NOT NULL,
    key TEXT NOT NULL,
    arguments TEXT NOT NULL, 
    result TEXT NOT NULL, expires_at BIGINT,
    PRIMARY KEY (project, actor, operation, key)
);
INSERT INTO results VALUES ('shop', 'operator', 'task_add', 'once', 'ca66271b2b859d36e1a05df11bd9b335635ae51ade8b89ff0e155a0c0835394a', '{"id": "T-0004", "title": "Announce it", "status": "todo", "assignee": null, "rev": 1, "priority": 1, "ready": false, "after": ["T-0003"], "blocked_by": ["T-0003"], "waits_for": [], "parent": null, "band": null, "labels": [], "source": null, "pr": null, "branch": null, "claim": null, "created": "2026-12-29T04:41:27.274Z", "updated": "2026-12-29T04:41:27.274Z"}', NULL);
INSERT INTO results VALUES ('blog', 'd36916a343499988', 'task_add', 'retry-a8ef0d94e8f9675f68525add', '6a9d56b572b32eb6ec3ce4a31bd19f7e72f86e54ea67243a249f7edc39d413b3', '{"id": "T-0001", "title": "Write about the checkout", "status": "backlog", "assignee": null, "rev": 1, "priority": 2, "ready": true, "after": [], "blocked_by": [], "waits_for": [], "parent": null, "band": null, "labels": [], "source": null, "pr": null, "branch": null, "claim": null, "created": "2026-12-29T04:41:40.298Z", "updated": "2026-12-29T04:41:40.298Z"}', 1798605700326);
INSERT INTO results VALUES ('blog', 'd36916a343499988', 'memory_write', 'retry-9af0dfd15df951e4fb10e9c7', '7407c16b41ee4905b269ced518bf27dfa3e59d34393c488c742f242e4625d650', '"ana:50a16d3a"', 1798605700582);
CREATE TABLE actors (
    id TEXT PRIMARY KEY,
    handle TEXT NOT NULL,
    folded TEXT NOT NULL UNIQUE, 
    numbered INTEGER NOT NULL DEFAULT 0, 
    session TEXT, 
    process TEXT,
    process_is_shared INTEGER NOT NULL DEFAULT 0,
    seen_at BIGINT NOT NULL,
    seen_boot TEXT NOT NULL,
    seen_awake BIGINT NOT NULL,
    ended INTEGER NOT NULL DEFAULT 0
, role TEXT, transcript TEXT, context_window BIGINT, owner TEXT DEFAULT '', context_tokens BIGINT);
INSERT INTO actors VALUES ('903e2861afff4890', 'run-1', 'run-1', 1, 'run:', NULL, 1, 1798519284244, 'gone', 12456766, 1, NULL, NULL, NULL, '', NULL);
INSERT INTO actors VALUES ('57951651857c5eb0', 'run-2', 'run-2', 1, 'run:', NULL, 1, 1798519286470, 'gone', 12458993, 1, NULL, NULL, NULL, '', NULL);
INSERT INTO actors VALUES ('d065db9a26173c47', 'claude-1', 'claude-1', 1, 'claude:4cf2accf-d784-4807-adb0-709cb7346672', 'gone|20239|gone+1246088', 0, 1798519290338, 'gone', 12462861, 0, 'orchestrator', '/tmp/treadle-release-7/test_fill_postgresql_0/4cf2accf-d784-4807-adb0-709cb7346672.jsonl', NULL, '', NULL);
INSERT INTO actors VALUES ('da86dd0aa0f52242', 'codex-1', 'codex-1', 1, 'codex:1e3e51bc-1e9a-4565-b1e7-1713d7a51b90', NULL, 0, 1798519291391, 'gone', 12463913, 1, NULL, NULL, NULL, '', NULL);
INSERT INTO actors VALUES ('389bd041564c0860', 'builder', 'builder', 0, NULL, NULL, 0, 1798519295268, 'gone', 12467790, 0, NULL, NULL, NULL, '', NULL);
INSERT INTO actors VALUES ('d36916a343499988', 'ana', 'ana', 0, NULL, NULL, 0, 1798519299606, '', 12472128, 0, NULL, NULL, NULL, 'ana', NULL);
INSERT INTO actors VALUES ('559fd02f42d6783e', 'metrics', 'metrics', 0, NULL, NULL, 0, 1798519299933, 'gone', 12472456, 0, NULL, NULL, NULL, 'metrics', NULL);
INSERT INTO actors VALUES ('operator', 'operator', 'operator', 0, NULL, NULL, 0, 1798519300121, 'gone', 12472644, 0, NULL, NULL, NULL, '', NULL);
CREATE INDEX actors_by_process ON actors (process) WHERE process IS NOT NULL;
CREATE TABLE handle_counters (
    stem TEXT PRIMARY KEY,
    last BIGINT NOT NULL
);
INSERT INTO handle_counters VALUES ('claude', 1);
INSERT INTO handle_counters VALUES ('codex', 1);
CREATE TABLE sessions (
    id TEXT PRIMARY KEY, 
    actor TEXT NOT NULL
);
INSERT INTO sessions VALUES ('claude:4cf2accf-d784-4807-adb0-709cb7346672', 'd065db9a26173c47');
INSERT INTO sessions VALUES ('codex:1e3e51bc-1e9a-4565-b1e7-1713d7a51b90', 'da86dd0aa0f52242');
CREATE TABLE tool_calls (
    id TEXT PRIMARY KEY,
    session TEXT NOT NULL,
    at BIGINT NOT NULL
);
CREATE TABLE presence (
    project TEXT NOT NULL,
    actor TEXT NOT NULL,
    worktree TEXT,
    branch TEXT,
    turn_started BIGINT NOT NULL DEFAULT 0,
    stage_seq BIGINT,
    turn_seq BIGINT, hooked_at BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (project, actor)
);
INSERT INTO presence VALUES ('shop', '389bd041564c0860', '/tmp/treadle-release-7/test_fill_postgresql_0/shop', 'main', 1798519288198, NULL, NULL, 0);
INSERT INTO presence VALUES ('shop', 'da86dd0aa0f52242', '/tmp/treadle-release-7/test_fill_postgresql_0/side', 'side', 1798519291409, NULL, NULL, 1798519291409);
INSERT INTO presence VALUES ('shop', 'd065db9a26173c47', '/tmp/treadle-release-7/test_fill_postgresql_0/shop', 'main', 1798519290357, 43, NULL, 1798519290357);
INSERT INTO presence VALUES ('blog', 'd36916a343499988', NULL, NULL, 1798519300256, NULL, NULL, 0);
CREATE TABLE tasks (
    project TEXT NOT NULL,
    num BIGINT NOT NULL,
    rev BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    status TEXT NOT NULL,
    priority INTEGER NOT NULL,
    parent BIGINT,
    source TEXT,
    pr BIGINT,
    branch TEXT,
    assignee TEXT,
    claimed_at BIGINT,
    minutes INTEGER,
    repository TEXT,
    touches TEXT NOT NULL,
    is_exclusive INTEGER NOT NULL,
    title TEXT NOT NULL,
    body TEXT NOT NULL, band TEXT,
    PRIMARY KEY (project, num)
);
INSERT INTO tasks VALUES ('shop', 1, 4, 1798519276027, 1798519285615, 'done', 2, NULL, NULL, NULL, 'treadle/R-0001-count-to-one', NULL, NULL, NULL, NULL, '[]', 0, 'Count to one', '', NULL);
INSERT INTO tasks VALUES ('shop', 2, 3, 1798519285830, 1798519286952, 'todo', 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Count to two', '', NULL);
INSERT INTO tasks VALUES ('shop', 4, 1, 1798519287274, 1798519287274, 'todo', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Announce it', '', NULL);
INSERT INTO tasks VALUES ('shop', 6, 2, 1798519287418, 1798519287503, 'dropped', 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Take cheques', '', NULL);
INSERT INTO tasks VALUES ('shop', 7, 1, 1798519287590, 1798519287590, 'todo', 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Passkeys', 'Sign in without a password', 'now');
INSERT INTO tasks VALUES ('shop', 5, 3, 1798519287374, 1798519288340, 'doing', 2, 3, NULL, NULL, NULL, '389bd041564c0860', 1798519288243, NULL, 'shop', '["src/**"]', 0, 'Round the tax', '', NULL);
INSERT INTO tasks VALUES ('shop', 3, 2, 1798519287197, 1798519291079, 'doing', 2, NULL, NULL, NULL, NULL, 'd065db9a26173c47', 1798519291073, 45, 'shop', '["src/cart.py"]', 0, 'Repair the checkout', 'Zoë''s café 🙂

    indented', NULL);
INSERT INTO tasks VALUES ('shop', 8, 3, 1798519288128, 1798519294666, 'todo', 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Tidy the login', '', NULL);
INSERT INTO tasks VALUES ('blog', 1, 1, 1798519300298, 1798519300298, 'backlog', 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Write about the checkout', '', NULL);
CREATE INDEX tasks_in_order ON tasks (project, status, priority, num, assignee);
CREATE INDEX tasks_by_number ON tasks (project, num, status, priority);
CREATE INDEX tasks_held ON tasks (project, assignee, status) WHERE assignee IS NOT NULL;
CREATE INDEX tasks_by_parent ON tasks (project, parent, num) WHERE parent IS NOT NULL;
CREATE TABLE dependencies (
    project TEXT NOT NULL,
    task BIGINT NOT NULL,
    blocker BIGINT NOT NULL,
    task_status TEXT NOT NULL,
    blocker_status TEXT NOT NULL,
    PRIMARY KEY (project, task, blocker)
)
WITHOUT ROWID 
;
INSERT INTO dependencies VALUES ('shop', 4, 3, 'todo', 'doing');
CREATE INDEX dependencies_by_blocker ON dependencies (project, blocker, task);
CREATE INDEX dependencies_by_status ON dependencies (project, task_status, task, blocker_status);
CREATE TABLE labels (
    project TEXT NOT NULL,
    task BIGINT NOT NULL,
    label TEXT NOT NULL,
    PRIMARY KEY (project, task, label)
)
WITHOUT ROWID 
;
INSERT INTO labels VALUES ('shop', 3, 'pay');
CREATE INDEX labels_by_name ON labels (project, label, task);
CREATE VIRTUAL TABLE search USING fts5( 
    words, tokenize = "ascii tokenchars '_'", detail = none, columnsize = 0 
);
INSERT INTO search (words, rowid) VALUES ('_count _to _one t 0001 count to one', 4294967297);
INSERT INTO search (words, rowid) VALUES ('_count _to _two t 0002 count to two', 4294967298);
INSERT INTO search (words, rowid) VALUES ('_repair _the _checkout t 0003 repair the checkout pay zoe s cafe indented', 4294967299);
INSERT INTO search (words, rowid) VALUES ('_announce _it t 0004 announce it', 4294967300);
INSERT INTO search (words, rowid) VALUES ('_round _the _tax t 0005 round the tax halves go to even cent', 4294967301);
INSERT INTO search (words, rowid) VALUES ('_take _cheques t 0006 take cheques', 4294967302);
INSERT INTO search (words, rowid) VALUES ('_passkeys t 0007 passkeys sign in without a password', 4294967303);
INSERT INTO search (words, rowid) VALUES ('_tidy _the _login t 0008 tidy the login', 4294967304);
INSERT INTO search (words, rowid) VALUES ('_write _about _the _checkout t 0001 write about the checkout', 8589934593);
CREATE TABLE alerts (
    actor TEXT NOT NULL,
    project TEXT NOT NULL,
    seq BIGINT NOT NULL,
    task BIGINT NOT NULL,
    reason TEXT NOT NULL,
    told INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (actor, project, seq)
);
INSERT INTO alerts VALUES ('389bd041564c0860', 'shop', 41, 3, 'paths', 0);
INSERT INTO alerts VALUES ('389bd041564c0860', 'shop', 45, 8, 'released', 0);
CREATE INDEX alerts_by_task ON alerts (project, task);
CREATE TABLE parked (
    actor TEXT NOT NULL,
    project TEXT NOT NULL,
    task BIGINT NOT NULL,
    claim TEXT NOT NULL,
    PRIMARY KEY (actor, project, task)
);
INSERT INTO parked VALUES ('da86dd0aa0f52242', 'shop', 8, '{"status": "doing", "minutes": 45, "repository": "shop", "touches": ["src/auth/**"], "exclusive": true, "left_in": "todo"}');
CREATE TABLE footprints (
    project TEXT NOT NULL,
    repository TEXT NOT NULL,
    path TEXT NOT NULL,
    worktree TEXT NOT NULL,
    actor TEXT NOT NULL,
    since BIGINT NOT NULL,
    head TEXT, 
    PRIMARY KEY (project, repository, path, worktree, actor)
);
INSERT INTO footprints VALUES ('shop', 'shop', 'src/cart.py', '/tmp/treadle-release-7/test_fill_postgresql_0/shop', 'd065db9a26173c47', 1798519292395, '25287cf0af188059391bde0aea3ea5384bd242b7');
INSERT INTO footprints VALUES ('shop', 'shop', 'src/cart.py', '/tmp/treadle-release-7/test_fill_postgresql_0/side', 'da86dd0aa0f52242', 1798519292934, '25287cf0af188059391bde0aea3ea5384bd242b7');
CREATE TABLE said (
    session TEXT NOT NULL,
    topic TEXT NOT NULL,
    at BIGINT NOT NULL,
    PRIMARY KEY (session, topic)
);
INSERT INTO said VALUES ('claude:4cf2accf-d784-4807-adb0-709cb7346672', 'briefing', 1798519290691);
INSERT INTO said VALUES ('codex:1e3e51bc-1e9a-4565-b1e7-1713d7a51b90', 'briefing', 1798519291514);
INSERT INTO said VALUES ('claude:4cf2accf-d784-4807-adb0-709cb7346672', 'claim shop 5 1798519288243', 1798519292130);
INSERT INTO said VALUES ('codex:1e3e51bc-1e9a-4565-b1e7-1713d7a51b90', 'edits d065db9a26173c47 1798519292395 src/cart.py', 1798519292717);
INSERT INTO said VALUES ('codex:1e3e51bc-1e9a-4565-b1e7-1713d7a51b90', 'claim shop 3 1798519291073', 1798519292718);
INSERT INTO said VALUES ('codex:1e3e51bc-1e9a-4565-b1e7-1713d7a51b90', 'claim shop 5 1798519288243', 1798519292719);
CREATE TABLE messages (
    project TEXT NOT NULL,
    seq BIGINT NOT NULL,
    id TEXT NOT NULL UNIQUE,
    thread TEXT NOT NULL, 
    place BIGINT NOT NULL, 
    at BIGINT NOT NULL,
    sender TEXT NOT NULL,
    to_project TEXT NOT NULL,
    to_actor TEXT, 
    open_until BIGINT NOT NULL, 
    PRIMARY KEY (project, seq)
)
WITHOUT ROWID 
;
INSERT INTO messages VALUES ('blog', 9, 'm-4hgxmwpg', 'm-4hgxmwpg', 0, 1798519300757, 'operator', 'shop', NULL, 1799124100742);
INSERT INTO messages VALUES ('shop', 46, 'm-ar2tgkew', 'm-ar2tgkew', 0, 1798519295077, 'operator', 'shop', '389bd041564c0860', 0);
INSERT INTO messages VALUES ('shop', 47, 'm-22pc7m3t', 'm-ar2tgkew', 1, 1798519295365, '389bd041564c0860', 'shop', 'operator', 0);
INSERT INTO messages VALUES ('shop', 48, 'm-bhwvg4xa', 'm-bhwvg4xa', 0, 1798519295534, 'operator', 'shop', '389bd041564c0860', 0);
INSERT INTO messages VALUES ('shop', 53, 'm-0w4pnpfc', 'm-0w4pnpfc', 0, 1798519296401, 'operator', 'shop', '389bd041564c0860', 0);
INSERT INTO messages VALUES ('shop', 56, 'm-3k4wxxtj', 'm-3k4wxxtj', 0, 1798519296689, 'operator', 'shop', '389bd041564c0860', 0);
CREATE INDEX messages_in_thread ON messages (thread, place) WHERE place > 0;
CREATE INDEX messages_open ON messages (to_project, at, seq) WHERE open_until > 0;
CREATE TABLE mailboxes (
    project TEXT NOT NULL,
    actor TEXT NOT NULL,
    total BIGINT NOT NULL DEFAULT 0, 
    unread BIGINT NOT NULL DEFAULT 0,
    told BIGINT NOT NULL DEFAULT 0, 
    is_member INTEGER NOT NULL DEFAULT 0, 
    waiter TEXT, 
    wakes INTEGER NOT NULL DEFAULT 0, 
    PRIMARY KEY (project, actor)
)
WITHOUT ROWID 
;
INSERT INTO mailboxes VALUES ('blog', 'd36916a343499988', 0, 0, 0, 1, NULL, 0);
INSERT INTO mailboxes VALUES ('shop', '389bd041564c0860', 5, 5, 0, 1, NULL, 0);
INSERT INTO mailboxes VALUES ('shop', 'd065db9a26173c47', 1, 1, 0, 1, NULL, 0);
INSERT INTO mailboxes VALUES ('shop', 'da86dd0aa0f52242', 0, 0, 0, 0, NULL, 0);
INSERT INTO mailboxes VALUES ('shop', 'operator', 1, 1, 0, 0, NULL, 0);
CREATE INDEX mailboxes_by_actor ON mailboxes (actor, project);
CREATE INDEX mailboxes_of_members ON mailboxes (project, actor) WHERE is_member = 1;
CREATE TABLE deliveries (
    project TEXT NOT NULL,
    actor TEXT NOT NULL,
    number BIGINT NOT NULL,
    message TEXT NOT NULL,
    is_listed INTEGER NOT NULL DEFAULT 0,
    is_read INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (project, actor, number)
)
WITHOUT ROWID 
;
INSERT INTO deliveries VALUES ('shop', '389bd041564c0860', 1, 'm-ar2tgkew', 0, 0);
INSERT INTO deliveries VALUES ('shop', '389bd041564c0860', 2, 'm-bhwvg4xa', 0, 0);
INSERT INTO deliveries VALUES ('shop', '389bd041564c0860', 3, 'm-0w4pnpfc', 0, 0);
INSERT INTO deliveries VALUES ('shop', '389bd041564c0860', 4, 'm-3k4wxxtj', 0, 0);
INSERT INTO deliveries VALUES ('shop', '389bd041564c0860', 5, 'm-4hgxmwpg', 0, 0);
INSERT INTO deliveries VALUES ('shop', 'd065db9a26173c47', 1, 'm-4hgxmwpg', 0, 0);
INSERT INTO deliveries VALUES ('shop', 'operator', 1, 'm-22pc7m3t', 0, 0);
CREATE UNIQUE INDEX deliveries_of_message ON deliveries (message, actor);
CREATE INDEX deliveries_unread ON deliveries (project, actor, is_read, number, message) WHERE is_read = 0;
CREATE TABLE requests (
    message TEXT PRIMARY KEY,
    project TEXT NOT NULL,
    to_project TEXT NOT NULL,
    state TEXT NOT NULL,
    deadline BIGINT NOT NULL,
    accepted_by TEXT, 
    task BIGINT
);
INSERT INTO requests VALUES ('m-4hgxmwpg', 'blog', 'shop', 'open', 1799124100742, NULL, NULL);
CREATE INDEX requests_open ON requests (project, deadline) WHERE state = 'open';
CREATE INDEX requests_by_task ON requests (to_project, task) WHERE task IS NOT NULL;
CREATE INDEX presence_by_actor ON presence (actor, project);
CREATE TABLE notices (
    project TEXT NOT NULL,
    seq BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    PRIMARY KEY (project, seq)
);
INSERT INTO notices VALUES ('shop', 50, 1798548095874);
CREATE INDEX notices_by_expiry ON notices (project, expires_at);
CREATE TABLE watchers (
    project TEXT NOT NULL,
    task BIGINT NOT NULL,
    actor TEXT NOT NULL,
    because BIGINT NOT NULL, 
    PRIMARY KEY (project, task, actor, because)
);
INSERT INTO watchers VALUES ('shop', 3, '389bd041564c0860', 5);
INSERT INTO watchers VALUES ('shop', 5, 'd065db9a26173c47', 3);
CREATE TABLE petitions (
    project TEXT NOT NULL,
    kind TEXT NOT NULL,
    num BIGINT NOT NULL,
    seq BIGINT NOT NULL,
    actor TEXT NOT NULL,
    state TEXT NOT NULL,
    reply TEXT, 
    chosen INTEGER, 
    expires_at BIGINT, 
    PRIMARY KEY (project, kind, num)
);
INSERT INTO petitions VALUES ('shop', 'question', 1, 51, '389bd041564c0860', 'open', NULL, NULL, NULL);
INSERT INTO petitions VALUES ('shop', 'question', 2, 52, '389bd041564c0860', 'answered', 'm-0w4pnpfc', NULL, NULL);
INSERT INTO petitions VALUES ('shop', 'effect', 1, 55, '389bd041564c0860', 'approved', 'm-3k4wxxtj', NULL, 1798522896687);
CREATE INDEX petitions_by_state ON petitions (project, state, actor);
CREATE TABLE holds (
    project TEXT NOT NULL,
    task BIGINT NOT NULL,
    question BIGINT NOT NULL,
    is_open INTEGER NOT NULL,
    PRIMARY KEY (project, task, question)
);
INSERT INTO holds VALUES ('shop', 4, 1, 1);
CREATE TABLE access (
    project TEXT NOT NULL,
    host TEXT NOT NULL,
    state TEXT NOT NULL,
    seq BIGINT NOT NULL, 
    PRIMARY KEY (project, host)
);
INSERT INTO access VALUES ('shop', 'gemini', 'denied', 58);
CREATE TABLE workplaces (
    project TEXT NOT NULL,
    worktree TEXT NOT NULL,
    actor TEXT NOT NULL,
    PRIMARY KEY (project, worktree)
);
INSERT INTO workplaces VALUES ('shop', '/tmp/treadle-release-7/test_fill_postgresql_0/side', 'da86dd0aa0f52242');
CREATE TABLE radar_pairs (
    project TEXT NOT NULL,
    worktree TEXT NOT NULL,
    other TEXT NOT NULL,
    finding TEXT NOT NULL,
    found_at BIGINT NOT NULL,
    tried_at BIGINT NOT NULL,
    PRIMARY KEY (project, worktree, other)
);
INSERT INTO radar_pairs VALUES ('shop', '/tmp/treadle-release-7/test_fill_postgresql_0/shop', '/tmp/treadle-release-7/test_fill_postgresql_0/side', '{"paths": ["src/cart.py"], "conflicts": ["src/cart.py"], "unchecked": {}, "state": "edcd4fc2efb11ba917202139691be9efcf1e6b82ecb5e4cb517fd1ce3f365789", "read": ["src/cart.py"]}', 1798519293335, 1798519293335);
CREATE TABLE radar_sweeps (
    project TEXT NOT NULL,
    worktree TEXT NOT NULL,
    sweep TEXT NOT NULL,
    PRIMARY KEY (project, worktree)
);
CREATE TABLE conflicts (
    project TEXT NOT NULL,
    worktree TEXT NOT NULL,
    other TEXT NOT NULL,
    actor TEXT NOT NULL,
    rivals TEXT NOT NULL, 
    told TEXT NOT NULL, 
    PRIMARY KEY (project, worktree, other, actor)
);
INSERT INTO conflicts VALUES ('shop', '/tmp/treadle-release-7/test_fill_postgresql_0/shop', '/tmp/treadle-release-7/test_fill_postgresql_0/side', 'd065db9a26173c47', '{"codex-1": ["src/cart.py"]}', '[]');
INSERT INTO conflicts VALUES ('shop', '/tmp/treadle-release-7/test_fill_postgresql_0/side', '/tmp/treadle-release-7/test_fill_postgresql_0/shop', 'da86dd0aa0f52242', '{"claude-1": ["src/cart.py"]}', '[]');
CREATE TABLE runs (
    project TEXT NOT NULL,
    num BIGINT NOT NULL,
    task BIGINT NOT NULL,
    repository TEXT NOT NULL,
    clone TEXT NOT NULL, 
    owner TEXT NOT NULL, 
    plan TEXT NOT NULL,
    digest TEXT NOT NULL, 
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    fired_at BIGINT,
    ended_at BIGINT,
    actor TEXT, 
    state TEXT NOT NULL,
    reason TEXT,
    detail TEXT, 
    step TEXT, 
    epoch BIGINT NOT NULL, 
    workflow TEXT, 
    port INTEGER,
    branch TEXT NOT NULL,
    base TEXT NOT NULL,
    head TEXT NOT NULL,
    incoming TEXT, 
    baseline TEXT, 
    round INTEGER NOT NULL,
    last_round INTEGER NOT NULL,
    approved TEXT, 
    in_line_since BIGINT, 
    has_turn INTEGER NOT NULL,
    intent TEXT, 
    merged TEXT,
    pr BIGINT, person TEXT, machine TEXT, pushed TEXT, is_hearsay INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (project, num)
);
INSERT INTO runs VALUES ('shop', 1, 1, 'shop', '/tmp/treadle-release-7/test_fill_postgresql_0/shop/.git', 'operator', '{"task":1,"title":"Count to one","body":"","context":"","lane":{"command":["sh","-c",". /tmp/treadle-release-7/test_fill_postgresql_0/scripts/library; cat > \"$SHOP/$TREADLE_RUN.$TREADLE_ROUND.$TREADLE_ROLE\"; . \"$SHOP/$TREADLE_TASK\""],"name":"script"},"reviewers":[{"command":["sh","-c",". /tmp/treadle-release-7/test_fill_postgresql_0/scripts/library; cat > \"$SHOP/$TREADLE_RUN.$TREADLE_ROUND.$TREADLE_ROLE\"; . \"$SHOP/review\""],"name":"judge"}],"bench":{"checks":{"test":"! git grep --line-number BROKEN -- ''*.txt''"},"setup":null,"copy":[],"env":[],"deadline":3600000},"target":"main","deliver":"local","merge":"auto","rounds":1,"review_bytes":200000,"jobs":4,"attempts":2,"base":"5ecfe82f994f55748c7b7deb98756a7b7c970ec9","head":"5ecfe82f994f55748c7b7deb98756a7b7c970ec9","tree":"7f7ea999a374177315462b8a8e732721da8d094f","branch":null,"pr":null,"touches":[],"exclusive":false,"read_only":false,"gates_only":false,"needs_plan":false,"shared":false}', 'e0feb92e33369439b038d94e3c3a09eaf35176daddbf94168fb31194122ed7f6', 1798519282956, 1798519285634, 1798519283002, 1798519285596, '903e2861afff4890', 'merged', NULL, 'It is in main as 25287cf0af.', NULL, 3, NULL, 21885, 'treadle/R-0001-count-to-one', '5ecfe82f994f55748c7b7deb98756a7b7c970ec9', 'a4e594d89db3624918ceefe345f159b8b27b67fe', NULL, '7f7ea999a374177315462b8a8e732721da8d094f', 1, 1, NULL, 1798519285411, 0, '25287cf0af188059391bde0aea3ea5384bd242b7', '25287cf0af188059391bde0aea3ea5384bd242b7', NULL, 'home:63d9a26c', '63d9a26c', NULL, 0);
INSERT INTO runs VALUES ('shop', 2, 2, 'shop', '/tmp/treadle-release-7/test_fill_postgresql_0/shop/.git', 'operator', '{"task":2,"title":"Count to two","body":"","context":"","lane":{"command":["sh","-c",". /tmp/treadle-release-7/test_fill_postgresql_0/scripts/library; cat > \"$SHOP/$TREADLE_RUN.$TREADLE_ROUND.$TREADLE_ROLE\"; . \"$SHOP/spent\""],"name":"spent"},"reviewers":[{"command":["sh","-c",". /tmp/treadle-release-7/test_fill_postgresql_0/scripts/library; cat > \"$SHOP/$TREADLE_RUN.$TREADLE_ROUND.$TREADLE_ROLE\"; . \"$SHOP/review\""],"name":"judge"}],"bench":{"checks":{"test":"! git grep --line-number BROKEN -- ''*.txt''"},"setup":null,"copy":[],"env":[],"deadline":3600000},"target":"main","deliver":"local","merge":"auto","rounds":1,"review_bytes":200000,"jobs":4,"attempts":2,"base":"25287cf0af188059391bde0aea3ea5384bd242b7","head":"25287cf0af188059391bde0aea3ea5384bd242b7","tree":"47014b4bde152438d842bfe956a0b6c00f79298c","branch":null,"pr":null,"touches":[],"exclusive":false,"read_only":false,"gates_only":false,"needs_plan":false,"shared":false}', '66ecd88303d646a2a761b55a5ace0165b19b26aa574b86c1318106f49a330c10', 1798519285981, 1798519286985, 1798519286068, 1798519286929, '57951651857c5eb0', 'failed', 'agent_error', 'spent is out of quota, and now paused.', NULL, 3, NULL, 29907, 'treadle/R-0002-count-to-two', '25287cf0af188059391bde0aea3ea5384bd242b7', '25287cf0af188059391bde0aea3ea5384bd242b7', NULL, '47014b4bde152438d842bfe956a0b6c00f79298c', 1, 1, NULL, NULL, 0, NULL, NULL, NULL, 'home:63d9a26c', '63d9a26c', NULL, 0);
CREATE INDEX runs_by_task ON runs (project, task, num);
CREATE INDEX runs_open ON runs (project, state) WHERE ended_at IS NULL;
CREATE INDEX runs_by_end ON runs (project, ended_at) WHERE ended_at IS NOT NULL;
CREATE TABLE run_events (
    project TEXT NOT NULL,
    run BIGINT NOT NULL,
    seq BIGINT NOT NULL,
    PRIMARY KEY (project, run, seq)
);
INSERT INTO run_events VALUES ('shop', 1, 5);
INSERT INTO run_events VALUES ('shop', 1, 6);
INSERT INTO run_events VALUES ('shop', 1, 8);
INSERT INTO run_events VALUES ('shop', 1, 9);
INSERT INTO run_events VALUES ('shop', 1, 10);
INSERT INTO run_events VALUES ('shop', 1, 11);
INSERT INTO run_events VALUES ('shop', 1, 12);
INSERT INTO run_events VALUES ('shop', 1, 13);
INSERT INTO run_events VALUES ('shop', 1, 14);
INSERT INTO run_events VALUES ('shop', 1, 15);
INSERT INTO run_events VALUES ('shop', 1, 16);
INSERT INTO run_events VALUES ('shop', 1, 17);
INSERT INTO run_events VALUES ('shop', 1, 19);
INSERT INTO run_events VALUES ('shop', 2, 22);
INSERT INTO run_events VALUES ('shop', 2, 23);
INSERT INTO run_events VALUES ('shop', 2, 25);
INSERT INTO run_events VALUES ('shop', 2, 27);
CREATE TABLE verdicts (
    project TEXT NOT NULL,
    subject TEXT NOT NULL, 
    recipe TEXT NOT NULL, 
    seq BIGINT NOT NULL,
    PRIMARY KEY (project, subject, recipe, seq)
);
INSERT INTO verdicts VALUES ('shop', 'a4e594d89db3624918ceefe345f159b8b27b67fe', 'd328e56f1b55975ea87c782d4e0e2483', 11);
INSERT INTO verdicts VALUES ('shop', 'a4e594d89db3624918ceefe345f159b8b27b67fe', '27b092af5780464976ad86ae4b467752', 12);
INSERT INTO verdicts VALUES ('shop', 'a4e594d89db3624918ceefe345f159b8b27b67fe', 'bb53b392ce9dd5e1176d1768139dcea0', 13);
INSERT INTO verdicts VALUES ('shop', '47014b4bde152438d842bfe956a0b6c00f79298c', 'bb53b392ce9dd5e1176d1768139dcea0', 13);
INSERT INTO verdicts VALUES ('shop', 'a4e594d89db3624918ceefe345f159b8b27b67fe', '774811c2bbcd4646fbb700cfaf7b6624', 14);
INSERT INTO verdicts VALUES ('shop', 'a4e594d89db3624918ceefe345f159b8b27b67fe', '14bd3b34f644a684c2e645e8c9a84074', 16);
INSERT INTO verdicts VALUES ('shop', '47014b4bde152438d842bfe956a0b6c00f79298c', '14bd3b34f644a684c2e645e8c9a84074', 16);
INSERT INTO verdicts VALUES ('shop', 'a75a66456f695af8e4b1af8a0d0872685dce2d0a89072aa89ac543d865de20fa', '1e65c6cbeb77d96922d498b699a41068', 36);
INSERT INTO verdicts VALUES ('shop', 'a75a66456f695af8e4b1af8a0d0872685dce2d0a89072aa89ac543d865de20fa', '85a48e1e15054caa9a84cf55efc729f2', 37);
CREATE TABLE launches (
    project TEXT NOT NULL,
    run BIGINT NOT NULL,
    number BIGINT NOT NULL,
    at BIGINT NOT NULL,
    lane TEXT NOT NULL,
    role TEXT NOT NULL,
    model TEXT,
    input_tokens BIGINT,
    output_tokens BIGINT,
    microdollars BIGINT,
    milliseconds BIGINT,
    PRIMARY KEY (project, run, number)
);
INSERT INTO launches VALUES ('shop', 1, 1, 1798519284488, 'script', 'write', NULL, NULL, NULL, NULL, 57);
INSERT INTO launches VALUES ('shop', 1, 2, 1798519285222, 'judge', 'review', NULL, NULL, NULL, NULL, 53);
INSERT INTO launches VALUES ('shop', 2, 1, 1798519286729, 'spent', 'write', NULL, NULL, NULL, NULL, 66);
CREATE TABLE paused_lanes (
    project TEXT NOT NULL,
    lane TEXT NOT NULL,
    resumes_at BIGINT NOT NULL,
    PRIMARY KEY (project, lane)
);
INSERT INTO paused_lanes VALUES ('shop', 'spent', 1798521086841);
CREATE TABLE gated (
    project TEXT NOT NULL,
    task BIGINT NOT NULL,
    run BIGINT NOT NULL,
    PRIMARY KEY (project, task)
);
INSERT INTO gated VALUES ('shop', 2, 2);
CREATE TABLE shifts (
    project TEXT NOT NULL,
    seq BIGINT NOT NULL, 
    process TEXT,
    stop_seq BIGINT, beat TEXT, seen_at BIGINT,
    PRIMARY KEY (project, seq)
);
CREATE INDEX tasks_tracks ON tasks (project, band, num) WHERE band IS NOT NULL;
CREATE TABLE track_plans (
    project TEXT NOT NULL,
    task BIGINT NOT NULL,
    seq BIGINT NOT NULL, 
    digest TEXT NOT NULL,
    folder TEXT, 
    path TEXT, 
    main_digest TEXT, 
    rounds INTEGER NOT NULL, 
    verdict BIGINT, 
    PRIMARY KEY (project, task)
);
INSERT INTO track_plans VALUES ('shop', 7, 35, 'a75a66456f695af8e4b1af8a0d0872685dce2d0a89072aa89ac543d865de20fa', '/tmp/treadle-release-7/test_fill_postgresql_0/shop', 'plan.md', NULL, 0, 37);
CREATE TABLE rotations (
    project TEXT NOT NULL,
    num BIGINT NOT NULL,
    seq BIGINT NOT NULL,
    actor TEXT NOT NULL,
    session TEXT, 
    state TEXT NOT NULL,
    token TEXT UNIQUE NOT NULL, 
    folder TEXT NOT NULL, 
    PRIMARY KEY (project, num)
);
INSERT INTO rotations VALUES ('shop', 1, 44, 'd065db9a26173c47', 'claude:4cf2accf-d784-4807-adb0-709cb7346672', 'waiting', '844f9f531e5ddb31cf8c9245', '/tmp/treadle-release-7/test_fill_postgresql_0/shop');
CREATE INDEX rotations_by_actor ON rotations (actor, state);
CREATE TABLE tokens (
    digest TEXT PRIMARY KEY, 
    name TEXT NOT NULL,
    owner TEXT NOT NULL, 
    role TEXT NOT NULL,
    projects TEXT, 
    created_at BIGINT NOT NULL,
    revoked_at BIGINT
);
INSERT INTO tokens VALUES ('0532ff465b8e28eb30d7d0172610bf9dae3d65ed9193bdc1a943ae2eef9aa19d', 'ana', 'ana', 'agent', '["blog"]', 1798519298736, NULL);
INSERT INTO tokens VALUES ('6c32dc88815e9f4faedeb333fa1c03f6de6973613b0526f2f026f219b0db34ea', 'metrics', 'metrics', 'agent', '["blog"]', 1798519299954, 1798519300161);
CREATE TABLE logins (
    digest TEXT PRIMARY KEY,
    token TEXT NOT NULL, 
    is_link INTEGER NOT NULL,
    expires_at BIGINT NOT NULL
);
CREATE INDEX results_by_expiry ON results (project, expires_at) WHERE expires_at IS NOT NULL;
CREATE TABLE memory_files (
    project TEXT NOT NULL,
    name TEXT NOT NULL,
    version BIGINT NOT NULL, 
    size INTEGER NOT NULL, 
    content TEXT NOT NULL,
    PRIMARY KEY (project, name)
);
INSERT INTO memory_files VALUES ('blog', 'ana-note-posts-have-500-words-230a.md', 1798519300557, 200, '---
id: "50a16d3a"
agent: "ana"
platform: "cli"
timestamp: "2026-12-29T04:41:40Z"
type: "note"
tier: "hot"
summary: "Posts have 500 words"
project_id: "blog"
session_id: "sess-51a4177f"
---

No more.
');
CREATE TABLE parcels (
    project TEXT NOT NULL,
    digest TEXT NOT NULL, 
    number INTEGER NOT NULL,
    at BIGINT NOT NULL,
    data TEXT NOT NULL, 
    PRIMARY KEY (project, digest, number)
);
CREATE TABLE run_logs (
    project TEXT NOT NULL,
    run BIGINT NOT NULL,
    tail TEXT NOT NULL,
    total BIGINT NOT NULL, 
    copied BIGINT NOT NULL, 
    PRIMARY KEY (project, run)
);
INSERT INTO run_logs VALUES ('shop', 1, '[04:41:24] round 1 of 1: script is working
[04:41:24] committed a4e594d89d: 1 file changed
[04:41:24] checking test
$ ! git grep --line-number BROKEN -- ''*.txt''
[04:41:25] judge is reviewing
{"verdict": "pass", "findings": []}
[04:41:25] merged: It is in main as 25287cf0af.
', 275, 275);
INSERT INTO run_logs VALUES ('shop', 2, '[04:41:26] round 1 of 1: spent is working
[04:41:26] failed (agent_error): spent is out of quota, and now paused.
', 114, 114);
CREATE TABLE run_diffs (
    project TEXT NOT NULL,
    run BIGINT NOT NULL,
    base TEXT NOT NULL,
    head TEXT NOT NULL,
    files TEXT NOT NULL,
    stat TEXT NOT NULL,
    patch TEXT NOT NULL,
    is_cut INTEGER NOT NULL,
    PRIMARY KEY (project, run)
);
INSERT INTO run_diffs VALUES ('shop', 1, '5ecfe82f994f55748c7b7deb98756a7b7c970ec9', 'a4e594d89db3624918ceefe345f159b8b27b67fe', '["one.txt"]', ' one.txt | 1 +
 1 file changed, 1 insertion(+)
', 'diff --git a/one.txt b/one.txt
new file mode 100644
index 0000000..5626abf
--- /dev/null
+++ b/one.txt
@@ -0,0 +1 @@
+one
', 0);
CREATE TABLE homes (
    project TEXT NOT NULL,
    machine TEXT NOT NULL,
    PRIMARY KEY (project, machine)
);
INSERT INTO homes VALUES ('shop', '63d9a26c');
INSERT INTO homes VALUES ('blog', '63d9a26c');
COMMIT;
