PRAGMA journal_mode = WAL;
BEGIN;
CREATE TABLE store (
    id TEXT NOT NULL,
    version INTEGER NOT NULL
);
INSERT INTO store VALUES ('4bd7955fa7131800', 9);
CREATE TABLE projects (
    id TEXT PRIMARY KEY,
    number INTEGER NOT NULL UNIQUE,
    repository TEXT NOT NULL, 
    workflow TEXT, 
    workflow_from TEXT, 
    head_seq BIGINT NOT NULL DEFAULT 0,
    head_hash TEXT NOT NULL DEFAULT ''
, memory_version BIGINT, moved_to TEXT, mover TEXT);
INSERT INTO projects VALUES ('blog', 2, 'blog', NULL, NULL, 9, '05f0016a272b8c58f06b38b29397552c7a938418c234a8416de249387af7c43e', 1798522261366, NULL, NULL);
INSERT INTO projects VALUES ('shop', 1, 'shop', '{"name": "custom", "initial": "todo", "statuses": [{"id": "todo", "label": "todo"}, {"id": "doing", "label": "Being done", "active": true}, {"id": "review", "label": "review"}, {"id": "done", "label": "done", "terminal": true}, {"id": "dropped", "label": "dropped", "terminal": true, "failure": true}], "transitions": {"todo": ["doing", "dropped"], "doing": ["todo", "review", "done"], "review": ["doing", "done"], "done": [], "dropped": []}, "on_claim": "doing", "on_release": "todo", "on_done": "review", "on_merge": "done"}', '/tmp/treadle-release/test_fill_postgresql_0/shop/.git', 60, '6cc5808e7c3f9933912ccf31d354e397ee727344f076e0edb9747efe7bb23eb6', NULL, NULL, NULL);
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
INSERT INTO clones VALUES ('/tmp/treadle-release/test_fill_postgresql_0/shop/.git', 'shop', 'shop', '/tmp/treadle-release/test_fill_postgresql_0/shop', NULL, '[checks]
test = "! git grep --line-number BROKEN -- ''*.txt''"

[lanes.script]
command = ["sh", "-c", ". /tmp/treadle-release/test_fill_postgresql_0/scripts/library; cat > \"$SHOP/$TREADLE_RUN.$TREADLE_ROUND.$TREADLE_ROLE\"; . \"$SHOP/$TREADLE_TASK\""]

[lanes.judge]
command = ["sh", "-c", ". /tmp/treadle-release/test_fill_postgresql_0/scripts/library; cat > \"$SHOP/$TREADLE_RUN.$TREADLE_ROUND.$TREADLE_ROLE\"; . \"$SHOP/review\""]

[lanes.spent]
command = ["sh", "-c", ". /tmp/treadle-release/test_fill_postgresql_0/scripts/library; cat > \"$SHOP/$TREADLE_RUN.$TREADLE_ROUND.$TREADLE_ROLE\"; . \"$SHOP/spent\""]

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
INSERT INTO clones VALUES ('/tmp/treadle-release/test_fill_postgresql_0/blog/.git', 'blog', 'blog', '/tmp/treadle-release/test_fill_postgresql_0/blog', '/tmp/treadle-release/test_fill_postgresql_0/origin.git', NULL, '{}', NULL, NULL);
INSERT INTO clones VALUES ('@ana.ab47d19c:/tmp/treadle-release/test_fill_postgresql_0/ana/shop/.git', 'blog', 'blog', '@ana.ab47d19c:/tmp/treadle-release/test_fill_postgresql_0/ana/shop', '/tmp/treadle-release/test_fill_postgresql_0/origin.git', NULL, '{}', NULL, NULL);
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
INSERT INTO events VALUES ('shop', 1, 1, 1798522256985, 'operator', 'operator', 'project.create', NULL, '{}', 'cd077072ac70e7ab54e8b7a2b885df37864c2f4faaf49b186b64b3da98c2e243', NULL);
INSERT INTO events VALUES ('shop', 2, 1, 1798522256989, 'operator', 'operator', 'project.clone', NULL, '{"repository":"shop"}', 'cf799b960f1d2af15f5bdb746ce4b25f7e7b54f6d16712fe9fcb91e0e676a78d', NULL);
INSERT INTO events VALUES ('shop', 3, 1, 1798522257040, 'operator', 'operator', 'project.workflow', NULL, '{"digests":{"definition":"bbc06085d528d32c2380d25fbc39053d5b704a5732f392e05bb65482dff0782f"}}', '28c5aed22b2812d4b30961289c116f133a7a8479765b17eccbc537041f004cce', '{"definition":["5dfa91f9e3ddc36bb4c1d0b9","{\"name\": \"custom\", \"initial\": \"todo\", \"statuses\": [{\"id\": \"todo\", \"label\": \"todo\"}, {\"id\": \"doing\", \"label\": \"Being done\", \"active\": true}, {\"id\": \"review\", \"label\": \"review\"}, {\"id\": \"done\", \"label\": \"done\", \"terminal\": true}, {\"id\": \"dropped\", \"label\": \"dropped\", \"terminal\": true, \"failure\": true}], \"transitions\": {\"todo\": [\"doing\", \"dropped\"], \"doing\": [\"todo\", \"review\", \"done\"], \"review\": [\"doing\", \"done\"], \"done\": [], \"dropped\": []}, \"on_claim\": \"doing\", \"on_release\": \"todo\", \"on_done\": \"review\", \"on_merge\": \"done\"}"]}');
INSERT INTO events VALUES ('shop', 4, 1, 1798522257042, 'operator', 'operator', 'task.create', 1, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"16ed1771d8c4c65ff67572c0f72b2c495018eb28c6bcedaa8732331cbd890959","body":"2a07f4820736aa81c6f636f6b4d3989de370f93c1359d26af6e8ea7a7d51bd56"}}', '3af157d735876301de623456a2f0c0468de4a9aa6e8a7b9cc727fea40024cd6e', '{"title":["0ab1866631d45ce0ddc30a1c","Count to one"],"body":["3cdb3f936d75e2a3a576ad6c",""]}');
INSERT INTO events VALUES ('shop', 5, 1, 1798522258540, 'operator', 'operator', 'run.stage', NULL, '{"run":1,"task":1,"digest":"3ba562cb59384f9f09e8efbe7995e8f40f1ad51ee47f94dc14b69a2c462008d3"}', '02e327721c075e642b6a16b283533b21cc4590e1861f3b7c2a2522486fef21ae', NULL);
INSERT INTO events VALUES ('shop', 6, 1, 1798522258547, 'operator', 'operator', 'run.fire', NULL, '{"run":1,"digest":"3ba562cb59384f9f09e8efbe7995e8f40f1ad51ee47f94dc14b69a2c462008d3"}', '15547f6164f39b35e233dbf0b458d39456d05f9ec327197cb40fbff57b378d09', NULL);
INSERT INTO events VALUES ('shop', 7, 1, 1798522258555, 'operator', 'operator', 'task.claim', 1, '{"rev":2,"set":{"status":"doing","assignee":"3e8bbf3a43cb5706","claimed_at":1798522258554},"from":"todo","holder":"run-1"}', '990bbe41c8aa39742e86fdd7cb19587ef142389d3cbcec5a5dee0b7a34ed1b3b', NULL);
INSERT INTO events VALUES ('shop', 8, 1, 1798522259042, '3e8bbf3a43cb5706', 'run-1', 'run.launch', NULL, '{"run":1,"lane":"script","role":"write","epoch":2,"excuse":null,"ended":"exit","status":0}', '62bfffd68c06b9e8e596dfad9ea9f526c97c12073ba53fc7cb6d571318281f68', NULL);
INSERT INTO events VALUES ('shop', 9, 1, 1798522259046, '3e8bbf3a43cb5706', 'run-1', 'run.report', NULL, '{"run":1,"round":1,"digests":{"report":"2d5a127569376f1d1fb23d793730f984744bb00117f0ec34a5cce58bbb2eb8e9"}}', '50104fd974d2f98ffc9c826b9eafc731001c3c4062f563f3c332df1eb20c5fc4', '{"report":["bbf3e507b15f41bb767854e4",""]}');
INSERT INTO events VALUES ('shop', 10, 1, 1798522259087, '3e8bbf3a43cb5706', 'run-1', 'run.commit', NULL, '{"run":1,"commit":"dddd80e1407e6333b2c9ce5b3f49bbe3aee4422e"}', '72f45dc24ca1ba1d9d037ff60fed3dcabb7a46cdbb5bc204366a3e9e6535617a', NULL);
INSERT INTO events VALUES ('shop', 11, 1, 1798522259135, '3e8bbf3a43cb5706', 'run-1', 'gate.verdict', NULL, '{"run":1,"round":1,"gate":"credentials","commit":"dddd80e1407e6333b2c9ce5b3f49bbe3aee4422e","outcome":"pass"}', '1ac32da806157be050301a99482a0651c4502f935b65378010f1ce3aea47ed56', NULL);
INSERT INTO events VALUES ('shop', 12, 1, 1798522259146, '3e8bbf3a43cb5706', 'run-1', 'gate.verdict', NULL, '{"run":1,"round":1,"gate":"diff","commit":"dddd80e1407e6333b2c9ce5b3f49bbe3aee4422e","outcome":"pass"}', 'c351a883e23c621e5564a50b1e39b4632eaa5242037210947fe6b6f3fb92c793', NULL);
INSERT INTO events VALUES ('shop', 13, 1, 1798522259187, '3e8bbf3a43cb5706', 'run-1', 'gate.verdict', NULL, '{"run":1,"round":1,"gate":"check:test","commit":"dddd80e1407e6333b2c9ce5b3f49bbe3aee4422e","outcome":"pass","tree":"8fe5be45e62384009a2c4561892704d2cc49d156"}', 'b46524fdb2141e8201e1ea725e7780355a8ffe082dc0f23d5687e386b6452103', NULL);
INSERT INTO events VALUES ('shop', 14, 1, 1798522259214, '3e8bbf3a43cb5706', 'run-1', 'gate.verdict', NULL, '{"run":1,"round":1,"gate":"settings","commit":"dddd80e1407e6333b2c9ce5b3f49bbe3aee4422e","outcome":"pass"}', 'eeebfdf00ab1471843faadeee9b6c8082bdf5359f1127a964a13e8a81ccffef0', NULL);
INSERT INTO events VALUES ('shop', 15, 1, 1798522259263, '3e8bbf3a43cb5706', 'run-1', 'run.launch', NULL, '{"run":1,"lane":"judge","role":"review","epoch":2,"excuse":null,"ended":"exit","status":0}', 'daee8e29d47c10bcd3c269f98c399bb62091ee82d8cbf31db7dbec5b90a757db', NULL);
INSERT INTO events VALUES ('shop', 16, 1, 1798522259272, '3e8bbf3a43cb5706', 'run-1', 'gate.verdict', NULL, '{"run":1,"round":1,"gate":"review:judge","commit":"dddd80e1407e6333b2c9ce5b3f49bbe3aee4422e","outcome":"pass","tree":"8fe5be45e62384009a2c4561892704d2cc49d156"}', '3a8fafcc74566355cbc0694cd8b169f5a95d760422d0a5c864d6dc7b15057ef6', NULL);
INSERT INTO events VALUES ('shop', 17, 1, 1798522259290, '3e8bbf3a43cb5706', 'run-1', 'run.pass', NULL, '{"run":1,"commit":"dddd80e1407e6333b2c9ce5b3f49bbe3aee4422e"}', '81fd963c24b9e726338e5b7def9d4e80898bdf4a1dfa37fba5a55af70b6c1ba2', NULL);
INSERT INTO events VALUES ('shop', 18, 1, 1798522259293, '3e8bbf3a43cb5706', 'run-1', 'task.move', 1, '{"rev":3,"set":{"status":"review"},"from":"doing"}', '5e21d55e1d5c17a834c7321f74ed180cf9750f09eabd285b1608380cef252266', NULL);
INSERT INTO events VALUES ('shop', 19, 1, 1798522259356, '3e8bbf3a43cb5706', 'run-1', 'run.receipt', NULL, '{"run":1,"task":1,"digest":"3ba562cb59384f9f09e8efbe7995e8f40f1ad51ee47f94dc14b69a2c462008d3","state":"merged","reason":null,"base":"5434f29fd983ef63c544a76a72b5003d7b733f31","head":"dddd80e1407e6333b2c9ce5b3f49bbe3aee4422e","merged":"44522c9fc9a3a3d433c579916acc91e20578ee43","pr":null,"round":1,"seconds":0,"input_tokens":null,"output_tokens":null,"cost_usd":null,"digests":{"detail":"e50d6e61fb0d9d30a01b2327a2da4617eaddef05bd80f7aeb79379aabc6117b4"}}', '7295e11c0705f21b7f68c142be2d46d831e14e421077aaea70d6b44120d2117c', '{"detail":["c9bd54cd3dc26fdce5c99512","It is in main as 44522c9fc9."]}');
INSERT INTO events VALUES ('shop', 20, 1, 1798522259360, '3e8bbf3a43cb5706', 'run-1', 'task.merge', 1, '{"rev":4,"set":{"status":"done","branch":"treadle/R-0001-count-to-one","assignee":null,"claimed_at":null},"from":"review","former":"run-1","digests":{"why":"8fbe7ab8c548f809a29d52f4fd2315fefe3aca5abba6db22880df2e395ba2463"}}', '92eee8b948512f89bf98596f9ebb1e967062f2d3b421d763e05b1cfe31e020ce', '{"why":["eae571a0147c115dd2bf4cab","R-0001 merged"]}');
INSERT INTO events VALUES ('shop', 21, 1, 1798522259430, 'operator', 'operator', 'task.create', 2, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"40a2d2efa4f933ee1b1ef7e5540282eb331a7248a1286e52caf38e1c2008e298","body":"6629a58585297d4d662f42cf8745169cbc49c2a842085f6b8a4a3b88f75f15d3"}}', 'bf48fc25baeb440c89ea9e81b93d196518747cdc5e6b9ad5ec0245a7d1faf31e', '{"title":["7d6e56fceeaa8d8acdd99cc7","Count to two"],"body":["5b1611b9da69b0c4cd9c571c",""]}');
INSERT INTO events VALUES ('shop', 22, 1, 1798522259496, 'operator', 'operator', 'run.stage', NULL, '{"run":2,"task":2,"digest":"bacb0d67bbce9ce620fea47404a57b47781dcbb6deaa108abd509ab5cf8d49f0"}', '034902cccbdad2515dd9516b505c97031e8060872154bd3b12fb7ddb70d10b81', NULL);
INSERT INTO events VALUES ('shop', 23, 1, 1798522259503, 'operator', 'operator', 'run.fire', NULL, '{"run":2,"digest":"bacb0d67bbce9ce620fea47404a57b47781dcbb6deaa108abd509ab5cf8d49f0"}', '5ca1f76849e7753804fd636d581a8465b091b76acc472eebf261ae6397d016fb', NULL);
INSERT INTO events VALUES ('shop', 24, 1, 1798522259511, 'operator', 'operator', 'task.claim', 2, '{"rev":2,"set":{"status":"doing","assignee":"c6d5c6baada6d416","claimed_at":1798522259510},"from":"todo","holder":"run-2"}', 'f869c6740be28c11bd34d4da948abe30f1eb4210198ad294d64f3562d457dd95', NULL);
INSERT INTO events VALUES ('shop', 25, 1, 1798522259708, 'c6d5c6baada6d416', 'run-2', 'run.launch', NULL, '{"run":2,"lane":"spent","role":"write","epoch":2,"excuse":"quota","ended":"exit","status":75}', 'cbb2764fe6073d645470a4edce3b1c4724f8c55a338b3106e89dd53690d45966', NULL);
INSERT INTO events VALUES ('shop', 26, 1, 1798522259710, 'c6d5c6baada6d416', 'run-2', 'lane.pause', NULL, '{"lane":"spent","resumes_at":1798524059709}', 'd5193678d06d0f135eaac3d84d5eb412dda67f893c9e0d97e15c0b887acac683', NULL);
INSERT INTO events VALUES ('shop', 27, 1, 1798522259724, 'c6d5c6baada6d416', 'run-2', 'run.receipt', NULL, '{"run":2,"task":2,"digest":"bacb0d67bbce9ce620fea47404a57b47781dcbb6deaa108abd509ab5cf8d49f0","state":"failed","reason":"agent_error","base":"44522c9fc9a3a3d433c579916acc91e20578ee43","head":"44522c9fc9a3a3d433c579916acc91e20578ee43","merged":null,"pr":null,"round":1,"seconds":0,"input_tokens":null,"output_tokens":null,"cost_usd":null,"digests":{"detail":"45fa2b344f36472101a8ecb8737089242476c6d8bada2a0a88382916c1bc00a4"}}', 'b21753d0d265afd76274d99a77185cd17aabe88226fb52da2150314621d12def', '{"detail":["bc8c0617b326cb59d594de56","spent is out of quota, and now paused."]}');
INSERT INTO events VALUES ('shop', 28, 1, 1798522259727, 'c6d5c6baada6d416', 'run-2', 'task.release', 2, '{"rev":3,"set":{"status":"todo","assignee":null,"claimed_at":null},"from":"doing","former":"run-2","digests":{"why":"f884b47fdf56ed506b502373db8c02b49c1878f59a3ddd33b52ca08c79a1c0bd"}}', '15161990515d193288989a8b93d5abf058ee182e0d5ebe814210e183cdb6be29', '{"why":["1a53cdb4aec4acc1dcd1c67e","R-0002 failed: agent_error"]}');
INSERT INTO events VALUES ('shop', 29, 1, 1798522259782, 'operator', 'operator', 'task.create', 3, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":["pay"],"after":[]},"digests":{"title":"6f555f7c7342b8797e4564af2182b7e42b42ae59ab2d3fbd1a1e831968c43d6e","body":"2338abe52a20d25687cae83b276c8a3059e14ffa7dc337709d1e3cb5a295e48c"}}', '4f31a8b70663971de360c6bd285f449c9d2086b07a372a517af0a79a35ac4840', '{"title":["0db8954facc36777de100457","Repair the checkout"],"body":["2075705e1390da14dec13205","Zoë''s café 🙂\n\n    indented"]}');
INSERT INTO events VALUES ('shop', 30, 1, 1798522259794, 'operator', 'operator', 'task.create', 4, '{"rev":1,"set":{"status":"todo","priority":1,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[3]},"digests":{"title":"131fff58ceecec52a63e49b7c1add771d2e92ff3fe1e7ea15d9d8dc549da474e","body":"35d125f6dc7695fdf87963c1cc9ea8d719c0c925c638ec6b92cc63f3b43fb995"}}', '38c417273a1b3ac8356a6bb1108dbc8c3410e4f0193956e1434a353133122269', '{"title":["be2049d65d1033bb62114080","Announce it"],"body":["618fcb64ed75772e12a7c78b",""]}');
INSERT INTO events VALUES ('shop', 31, 1, 1798522259805, 'operator', 'operator', 'task.create', 5, '{"rev":1,"set":{"status":"todo","priority":2,"parent":3,"source":null,"pr":null,"branch":null,"band":null,"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"242a92dda6c54ad5ea19cb5daeaa22ec392d9a1c664eebae97048cf5f6e95fed","body":"73df82cbfe934149d9a1a0ce220db0e0d22c57cbcaf00c5f310f558c9837ed81"}}', '0aa09df5934e1f66a1f312a9c71b8d23e8a603a59d71ac05f4b2f46f73696dd0', '{"title":["2b9b3c97dc0e1bc274d8820e","Round the tax"],"body":["e0a76f96f3210c6ef20408a5",""]}');
INSERT INTO events VALUES ('shop', 32, 1, 1798522259814, 'operator', 'operator', 'task.create', 6, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"7ed291bd5497cf900bf6901ef13d7ecc3ad367218da186ad59afe8ed9ef222b7","body":"f8701af99128e2f5bc2e0c619cd884d63f14cf051dab9697e0866a7e16de4779"}}', 'c46c1bbf3861b7de592e4a438620e9a97bbf0726a7380f68efd5ae9d15422483', '{"title":["1b4531aae9d2dd7684da888d","Take cheques"],"body":["06c4c4e834bef4197fcfa3d7",""]}');
INSERT INTO events VALUES ('shop', 33, 1, 1798522259824, 'operator', 'operator', 'task.move', 6, '{"rev":2,"set":{"status":"dropped"},"from":"todo"}', '4a629607f8087b9f887bf1eecfef26c39300cd80a9df669a093e188aa51fc9a7', NULL);
INSERT INTO events VALUES ('shop', 34, 1, 1798522259832, 'operator', 'operator', 'task.create', 7, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":"now","assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"68a41ee8afd84656d415c1032ac3d965651120633b15b9953f8bda31fc0b4a69","body":"93e9ad511b24cfd1d23a590ab5953b5bd69773e5b208d942a6151001e4aba41e"}}', 'eefdd46037b2bd840a147e5930285130ec66fa2ae9a2beb9567f5f1e5fb89996', '{"title":["09f33706de4cf8fe630b33db","Passkeys"],"body":["1abe88f9281941e11e67d56d","Sign in without a password"]}');
INSERT INTO events VALUES ('shop', 35, 1, 1798522259854, 'operator', 'operator', 'plan.submit', NULL, '{"id":"T-0007","plan":"a75a66456f695af8e4b1af8a0d0872685dce2d0a89072aa89ac543d865de20fa","digests":{"plan":"ad23c632eb82e15cb55005e41a908d717d684857324ecf0355eb8929f382c087"}}', '485e2e096b6ed128f3ebfbde59392bc1ebaf6e26bf4f5fc671017b187a7b827d', '{"plan":["52f9d5438d07eec89dc2db33","1. Store credentials.\n"]}');
INSERT INTO events VALUES ('shop', 36, 1, 1798522259903, 'operator', 'operator', 'gate.verdict', NULL, '{"gate":"judge","plan":"a75a66456f695af8e4b1af8a0d0872685dce2d0a89072aa89ac543d865de20fa","outcome":"pass","id":"T-0007","tries":1,"cost_usd":null}', '0bfbd9048581c63a122b00a8309ae609fdca0954b7be9994e05ad47ba4e306fc', NULL);
INSERT INTO events VALUES ('shop', 37, 1, 1798522259906, 'operator', 'operator', 'gate.verdict', NULL, '{"gate":"plan","plan":"a75a66456f695af8e4b1af8a0d0872685dce2d0a89072aa89ac543d865de20fa","outcome":"pass","id":"T-0007","seats":[36],"round":1,"is_last":false}', '5da611da34d54991626a0c9501bb0af2bf0b1e65842b554d1d9e5c697ccf139c', NULL);
INSERT INTO events VALUES ('shop', 38, 1, 1798522259913, 'operator', 'operator', 'task.create', 8, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"44531cde9c4ae2f2f97094a59051ec7b5f38df81d85225e0a8e1ae17db5750cc","body":"a63e6367008b3afbf79c36898a0e6b5a23c9abcdf184f71b5028a9bfaa790ee2"}}', '95f4748074630a4ddd0880886f02da56d12613dee05b9067c33cb745918dde45', '{"title":["9d33cbdea6a8d9fedec7781d","Tidy the login"],"body":["a196f01e93ee0a99f75dbaca",""]}');
INSERT INTO events VALUES ('shop', 39, 1, 1798522259938, '160e018ae2a0d43e', 'builder', 'task.claim', 5, '{"rev":2,"set":{"status":"doing","assignee":"160e018ae2a0d43e","claimed_at":1798522259938,"repository":"shop","touches":["src/**"]},"from":"todo","holder":"builder"}', '73c165642a7f94a81f959c9eed35255315e8ac659b5d65c612e3ce731f827a86', NULL);
INSERT INTO events VALUES ('shop', 40, 1, 1798522259953, '160e018ae2a0d43e', 'builder', 'task.handoff', 5, '{"rev":3,"set":{},"digests":{"note":"ba730bd4564691dedb4aa0f158bc2d1976ce17f3ab7849c507cdaec3e95a3d2f","handoff":"05cd1201bd531cc62085dd9be06f4d86316920fcadecb01870f96887cf017e84"}}', '5b15682b23f268a33fb103ad9da7353dac5654a1d0c9f7a4f416ffc29c794e20', '{"note":["3de533fd8512224de3a2cf0b","Halves go to the even cent"],"handoff":["a8b49a6d88d00eb304c1ef68","rounding"]}');
INSERT INTO events VALUES ('shop', 41, 1, 1798522259972, 'operator', 'operator', 'task.import', 9, '{"rev":1,"set":{"status":"todo","priority":0,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"times":{"created_at":1798522259970,"updated_at":1798522259970},"import":"beads","digests":{"title":"903594cd47db073a545079a50be61957b4a41d388af9c441e3fc79c05725ff13","body":"e058db4ad90a84fde39e12eb1500ecfb17c8481d951e6cc0b97e7a78db063651","past":"1a8015e96760e86c2d4a82c9eb66dc22d46d424f593ab1fc90de0ec3a5539bca"}}', 'ef37fdd2aedf6b2cefd4b990578c38bea0af7326498a62a62ee1cecc41f3cf36', '{"title":["19298658b39eb7155a6e4a4c","Gift cards"],"body":["d6d4c0658a9d94e6ae6e113f",""],"past":["800fd2ff5e6d69787676e327","[{\"action\":\"create\",\"at\":1798522259970,\"by\":\"unknown\",\"rev\":1}]"]}');
INSERT INTO events VALUES ('shop', 42, 1, 1798522259972, 'operator', 'operator', 'task.import', 10, '{"rev":1,"set":{"status":"todo","priority":0,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[9]},"times":{"created_at":1798522259970,"updated_at":1798522259970},"import":"beads","digests":{"title":"5fefd50c37c0c97bd3bb87f3b229115028c883785532885b196d6d4dae316780","body":"ec103d72edb533359854dba03bf6004eb2f48703a145be4e56bf6872cccb7795","past":"345460a85cc5c47f38e59a190ce71afe6b9a38fdfbe64ab1d76c1fd00ecd8703"}}', '4a1144505cc98ad3484b1be87e3de665ce343a79986d418b02e01e9fd39a4138', '{"title":["e7f0a5c0bc40d332d1e609d7","Gift wrap"],"body":["be2aeda722f48c5c06b84375",""],"past":["721280af6626442de814d6c4","[{\"action\":\"create\",\"at\":1798522259970,\"by\":\"unknown\",\"rev\":1}]"]}');
INSERT INTO events VALUES ('shop', 43, 1, 1798522260519, 'be8316cb4c962100', 'claude-1', 'task.claim', 3, '{"rev":2,"set":{"status":"doing","assignee":"be8316cb4c962100","claimed_at":1798522260519,"minutes":45,"repository":"shop","touches":["src/cart.py"]},"from":"todo","holder":"claude-1"}', '519495b758ce73a019a1b24f9c03b872ae4784fc79740f64b1443e62d6165675', NULL);
INSERT INTO events VALUES ('shop', 44, 1, 1798522260640, 'b16cd0cb07137801', 'codex-1', 'task.claim', 8, '{"rev":2,"set":{"status":"doing","assignee":"b16cd0cb07137801","claimed_at":1798522260640,"minutes":45,"repository":"shop","touches":["src/auth/**"],"exclusive":true},"from":"todo","holder":"codex-1"}', '553e441235675bfc4b017baa519718438898a0c04304a137a5118729f9a0044b', NULL);
INSERT INTO events VALUES ('shop', 45, 1, 1798522260869, 'be8316cb4c962100', 'claude-1', 'agent.report', NULL, '{"digests":{"stage":"6471a37a8aa800c22395f9d43243acdf7ab0773f2a237584939c7f3604afc6d2","note":"5304b206866827dda5d142370a4375a34b98c95cf3c2378f1ffa6005b0d4c289"}}', '74e64bcbc3d13f278e3e413dbc0835e5f958482cfa6b83927c1b8f9d44a0b85b', '{"stage":["e2d2fedb4254dd73e8d1df04","testing"],"note":["a6d84262a42b880f9f67edb0","Nearly there"]}');
INSERT INTO events VALUES ('shop', 46, 1, 1798522260902, 'be8316cb4c962100', 'claude-1', 'rotation.open', NULL, '{"id":"H-0001","host":"claude","claims":["T-0003"],"runs":[],"session":"claude:47e3f69e-36c5-4455-85c1-5813e8b3ff45","orchestrates":true,"digests":{"goal":"b884ba8c662a0ae38666ac8647e9bde77e4c7edf8c82798d8d046dd9e062150a","remaining":"8ca33f46df28465ff322b6851c50fdc8e82c42eca7ab3af50cf7bf9bd11994f8","step1":"ec9ae5c7022969c038cc6e6bb6296ba94e1bd7abe33d21d643b07c889dcbe14d"}}', 'a4f20bdc8c0d32e9e0c342029f0db3ccb9e3add224b590e33d5d145d750f03ad', '{"goal":["0bb91064e5ff2d94db66a169","Refunds"],"remaining":["f98b3dd948a62d25ec6dd43c","The tests"],"step1":["7acb5505da30dd9345574cea","Merge"]}');
INSERT INTO events VALUES ('shop', 47, 1, 1798522260932, 'b16cd0cb07137801', 'codex-1', 'task.release', 8, '{"rev":3,"set":{"status":"todo","assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false},"from":"doing","former":"codex-1","digests":{"why":"2a68f93a9d12c05dba4d03d92fd824c5a860dc5d85ab516347d6d25b29846d6d"}}', '9909de3b10f9c7a84d9b2c688082c01fc93aaa42c12e14e97f58895f1499e70b', '{"why":["7b6161e231a384e95c2e1cd3","the session ended"]}');
INSERT INTO events VALUES ('shop', 48, 1, 1798522260957, 'operator', 'operator', 'mail.send', NULL, '{"id":"m-6t2t3cwq","thread":"m-6t2t3cwq","to_project":"shop","to_actor":"160e018ae2a0d43e","kind":"message","to":"@builder","reply_to":null,"digests":{"body":"c0602a27ffba1d0743213c481b3e7e601f9501db22a0ef22b6776ccae302464c"}}', '24cdf40906848cb40980012515acf2a30fc8bf22b93ac486420bc2cae4ddbbe9', '{"body":["18bf0a1a923ea7299d73340a","Mind the tax"]}');
INSERT INTO events VALUES ('shop', 49, 1, 1798522260978, '160e018ae2a0d43e', 'builder', 'mail.send', NULL, '{"id":"m-rhxrkmtj","thread":"m-6t2t3cwq","to_project":"shop","to_actor":"operator","kind":"message","to":"@operator","reply_to":"m-6t2t3cwq","digests":{"body":"60316daf1e657482c445c5411f6e15ea0442411fed815b365fa8116f9e8a8a82"}}', 'c54ac64e37c3e6a9b5c59da9f6890774b331be31a4ca208ca03063264e25125a', '{"body":["69c9f66bb73c2255e183e26c","I will"]}');
INSERT INTO events VALUES ('shop', 51, 1, 1798522260996, 'operator', 'operator', 'text.redact', NULL, '{"event":50}', 'd13882a4aa42841851a7e3d51c24f2b78cc96fcf787353f3f395d925dcb2ef64', NULL);
INSERT INTO events VALUES ('shop', 50, 1, 1798522260989, 'operator', 'operator', 'mail.send', NULL, '{"id":"m-3gce8n43","thread":"m-3gce8n43","to_project":"shop","to_actor":"160e018ae2a0d43e","kind":"message","to":"@builder","reply_to":null,"digests":{"body":"e4aef96df42788658cf8eebe5b2544c9a507fd2506413a04da5460ad145c5d9e"}}', '31a50107596e718df8676064efe0559fbbe2a0b6d3f132d9916552c6411886c3', '51');
INSERT INTO events VALUES ('shop', 52, 1, 1798522261003, '160e018ae2a0d43e', 'builder', 'notice.post', NULL, '{"expires_at":1798551061003,"digests":{"notice":"fdfe096609230a05a666016b9797e3147210565f30fc8a3e79856333d1387a8c"}}', 'ccd24af9609d99ea9e488fc0a2f29ff809786198d6cc2ad344b209077a41b2aa', '{"notice":["00fd783102937f03eff332ce","Frozen on Friday"]}');
INSERT INTO events VALUES ('shop', 53, 1, 1798522261015, '160e018ae2a0d43e', 'builder', 'question.open', NULL, '{"num":1,"blocks":[4],"digests":{"question":"2c0de4d07495a3b57875a7b213ecae1c41118ec9bbd703cb902bad2d26b4401d","option0":"6060e1b6fb12e15c3b8fcc5b66f42ea7017de4aa4082d44946c6f8158fe67937","option1":"f3b6baded529bc0974cf11871f333bc8a5dc2c252ebc2ff76df78cba220c82bd"}}', '29eb07c81f4bd9dec528990c416f84f8a18a65dfc95d8a1ccfd5896c8dcacc5e', '{"question":["bfdfebc348b6952253d90d3a","Which bank?"],"option0":["a4bf9ba5ac7c6abaa9e26d61","North"],"option1":["12c8df98a3bb3efc7e11c494","South"]}');
INSERT INTO events VALUES ('shop', 54, 1, 1798522261026, '160e018ae2a0d43e', 'builder', 'question.open', NULL, '{"num":2,"blocks":[],"digests":{"question":"876cedd398e30636b99fa3a2a6731ff7312c422d0b2114dfc5a3644fbf060e44"}}', 'f16c5845d38fa74f938f13a1ad5aaedcdd49dedd34872246ba19f7178ec531c7', '{"question":["2423a5f8ec412b694437f1f9","Which currency?"]}');
INSERT INTO events VALUES ('shop', 55, 1, 1798522261036, 'operator', 'operator', 'mail.send', NULL, '{"id":"m-jcjfmxqn","thread":"m-jcjfmxqn","to_project":"shop","to_actor":"160e018ae2a0d43e","kind":"answer","to":"@builder","reply_to":null,"digests":{"body":"ec56ca9a0e0af07ee49fad75145cc4cb0e731b78633ce081f09897c3cea1ecbe","subject":"67b745be558cb2eac6f60af12717d5d9c8f892744aebb71eb5abda9d6f6545e0"}}', '55a609cfd255bf89c6cfb86729d6517b7231573bb67ceb5b6035c9705d98fd2d', '{"body":["45cfc6ee477e775ba5c6f8e2","Euros"],"subject":["5b12c448941e25a30b3fa126","Q-0002 answered: Which currency?"]}');
INSERT INTO events VALUES ('shop', 56, 1, 1798522261038, 'operator', 'operator', 'question.answered', NULL, '{"num":2,"reply":"m-jcjfmxqn","chosen":null}', '47f5942a6cd90c8727fb4ee38be90173026351789d1bcb6ea3d8f5e7be0af6b5', NULL);
INSERT INTO events VALUES ('shop', 57, 1, 1798522261047, '160e018ae2a0d43e', 'builder', 'effect.open', NULL, '{"num":1,"effect":"publish","digests":{"target":"fc1bc8434057dabe8b1a24834fe8b8426a7ba7abc454de244bf68442a80a1f58"}}', 'a962c53a27174311005a6a6be8e3ec3b89585fcb7a71658c45b43c400233f956', '{"target":["a62138dffba5c966e8382904","the price list"]}');
INSERT INTO events VALUES ('shop', 58, 1, 1798522261054, 'operator', 'operator', 'mail.send', NULL, '{"id":"m-ghkqw9ts","thread":"m-ghkqw9ts","to_project":"shop","to_actor":"160e018ae2a0d43e","kind":"answer","to":"@builder","reply_to":null,"digests":{"body":"03575bfef8fc82781abf926d1a6f894d42e347142c1fa9d3bbb03101ea93e228","subject":"432fd5e8c660f52780266a63d7d5e23c996344ad056c75160201f540fe371f08"}}', 'b1da47b53efa986fd440d72276e400e742b15877f44fc1339456ccd61655a9b3', '{"body":["0ae7da58c6e28f9a7768ad53","builder may publish the price list, once, until 2026-12-29T06:31:01.053Z. This message is not the grant: make the same request again, and go ahead only if that succeeds."],"subject":["2dc8cee32ce3d55f195b8b67","E-0001 approved"]}');
INSERT INTO events VALUES ('shop', 59, 1, 1798522261056, 'operator', 'operator', 'effect.approved', NULL, '{"num":1,"reply":"m-ghkqw9ts","expires_at":1798525861053}', '9229bfac6a8ca82eddeceefa90570a4d26549fcf9728ca626ed128a44c08b4ae', NULL);
INSERT INTO events VALUES ('shop', 60, 1, 1798522261063, 'operator', 'operator', 'access.denied', NULL, '{"host":"gemini"}', '6cc5808e7c3f9933912ccf31d354e397ee727344f076e0edb9747efe7bb23eb6', NULL);
INSERT INTO events VALUES ('blog', 1, 1, 1798522261148, 'operator', 'operator', 'project.create', NULL, '{}', 'f94c7fcd095dfda3a2bc6f487832a0a14b806db140daf3729d464034f59df87e', NULL);
INSERT INTO events VALUES ('blog', 2, 1, 1798522261154, 'operator', 'operator', 'project.clone', NULL, '{"repository":"blog"}', '74529d37e4a6880eccb541ea6cf16a6fd584dccbc4e6d7311d55ef19e61f03bc', NULL);
INSERT INTO events VALUES ('blog', 3, 1, 1798522261254, 'operator', 'operator', 'token.create', NULL, '{"id":"ana","owner":"ana","role":"agent"}', '7c2fa6499dedc6e23e6607c151abf10b7e10b426238b4f3cb5c29c9e3fad0a78', NULL);
INSERT INTO events VALUES ('blog', 4, 1, 1798522261282, '844ecb1ddbc19ac8', 'ana', 'project.clone', NULL, '{"repository":"blog","token":"ana"}', '86254246d44120a078e51696f835e687de1419495d67ecc769d5128ae1bc73d7', NULL);
INSERT INTO events VALUES ('blog', 5, 1, 1798522261324, 'operator', 'operator', 'token.create', NULL, '{"id":"metrics","owner":"metrics","role":"agent"}', 'eeb8c07bba3b1209135cfc0dc10c6a18f3253aba7cdb9978aee63f0e3e2ce21f', NULL);
INSERT INTO events VALUES ('blog', 6, 1, 1798522261335, 'operator', 'operator', 'token.revoke', NULL, '{"id":"metrics"}', 'cb910ff4f072f825208c3754b3ea844b3751cd91e9bf5375177b9bbf7ee34d6d', NULL);
INSERT INTO events VALUES ('blog', 7, 1, 1798522261346, '844ecb1ddbc19ac8', 'ana', 'task.create', 1, '{"rev":1,"set":{"status":"backlog","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"653544cf8a732c4884869620cf7bdde79a18b8aa6c38a3b100b8b42a612ff43f","body":"29e6bdf87803a45d2780f02fdd0e272be7d2050ce947c0e1d7952ae93644e56b"},"token":"ana"}', '1572ea63fbc0a6085e85a96ea9cfa5f124234e71cf889e13748d948bbd10ca1c', '{"title":["d9be7400ca46d1782911b9d6","Write about the checkout"],"body":["54ba04d1017810e70159e7e9",""]}');
INSERT INTO events VALUES ('blog', 8, 1, 1798522261368, '844ecb1ddbc19ac8', 'ana', 'memory.write', NULL, '{"id":"ana:3d953cc0","token":"ana"}', '0182453f91c0fec177075d539dcf8f854915fd8a5abc78a0beee2b1487edafef', NULL);
INSERT INTO events VALUES ('blog', 9, 1, 1798522261384, 'operator', 'operator', 'mail.send', NULL, '{"id":"m-pbq7c1e2","thread":"m-pbq7c1e2","to_project":"shop","to_actor":null,"kind":"request","to":"project:shop","reply_to":null,"digests":{"body":"ab51e34aea56f82d1566c53c4d3c03e322d157daf95f0f41fe6b7b0fe8756c78"}}', '05f0016a272b8c58f06b38b29397552c7a938418c234a8416de249387af7c43e', '{"body":["29aa493bd34057c9e43578e2","Send us the prices"]}');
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
INSERT INTO results VALUES ('shop', 'operator', 'task_add', 'once', 'ca66271b2b859d36e1a05df11bd9b335635ae51ade8b89ff0e155a0c0835394a', '{"id": "T-0004", "title": "Announce it", "status": "todo", "assignee": null, "rev": 1, "priority": 1, "ready": false, "after": ["T-0003"], "blocked_by": ["T-0003"], "waits_for": [], "parent": null, "band": null, "labels": [], "source": null, "pr": null, "branch": null, "claim": null, "created": "2026-12-29T05:30:59.794Z", "updated": "2026-12-29T05:30:59.794Z"}', NULL);
INSERT INTO results VALUES ('blog', '844ecb1ddbc19ac8', 'task_add', 'retry-51f8f61fd4d08bef26b41470', '0bd5006e395308c9bbed8357015e9567170399b45f9b46f565ceb09214b95c8f', '{"id": "T-0001", "title": "Write about the checkout", "status": "backlog", "assignee": null, "rev": 1, "priority": 2, "ready": true, "after": [], "blocked_by": [], "waits_for": [], "parent": null, "band": null, "labels": [], "source": null, "pr": null, "branch": null, "claim": null, "created": "2026-12-29T05:31:01.346Z", "updated": "2026-12-29T05:31:01.346Z"}', 1798608661352);
INSERT INTO results VALUES ('blog', '844ecb1ddbc19ac8', 'memory_write', 'retry-06b0e38c576bd473b9bf64dc', '09b469f2a217ec580d793ce93ed3657dc734336c653260a23b4eca71d9e2ddcb', '"ana:3d953cc0"', 1798608661368);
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
INSERT INTO actors VALUES ('operator', 'operator', 'operator', 0, NULL, NULL, 0, 1798522256982, 'gone', 15429504, 0, NULL, NULL, NULL, '', NULL);
INSERT INTO actors VALUES ('3e8bbf3a43cb5706', 'run-1', 'run-1', 1, 'run:', NULL, 1, 1798522258919, 'gone', 15431441, 1, NULL, NULL, NULL, '', NULL);
INSERT INTO actors VALUES ('c6d5c6baada6d416', 'run-2', 'run-2', 1, 'run:', NULL, 1, 1798522259609, 'gone', 15432132, 1, NULL, NULL, NULL, '', NULL);
INSERT INTO actors VALUES ('160e018ae2a0d43e', 'builder', 'builder', 0, NULL, NULL, 0, 1798522259929, 'gone', 15432451, 0, NULL, NULL, NULL, '', NULL);
INSERT INTO actors VALUES ('be8316cb4c962100', 'claude-1', 'claude-1', 1, 'claude:47e3f69e-36c5-4455-85c1-5813e8b3ff45', 'gone|13317|gone+1543250', 0, 1798522260465, 'gone', 15432987, 0, 'orchestrator', '/tmp/treadle-release/test_fill_postgresql_0/47e3f69e-36c5-4455-85c1-5813e8b3ff45.jsonl', NULL, '', NULL);
INSERT INTO actors VALUES ('b16cd0cb07137801', 'codex-1', 'codex-1', 1, 'codex:340fd0cd-7457-4e02-99a0-9291bd2103ee', NULL, 0, 1798522260574, 'gone', 15433096, 1, NULL, NULL, NULL, '', NULL);
INSERT INTO actors VALUES ('844ecb1ddbc19ac8', 'ana', 'ana', 0, NULL, NULL, 0, 1798522261294, '', 15433816, 0, NULL, NULL, NULL, 'ana', NULL);
INSERT INTO actors VALUES ('282b2dc01409c7ac', 'metrics', 'metrics', 0, NULL, NULL, 0, 1798522261323, 'gone', 15433845, 0, NULL, NULL, NULL, 'metrics', NULL);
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
INSERT INTO sessions VALUES ('claude:47e3f69e-36c5-4455-85c1-5813e8b3ff45', 'be8316cb4c962100');
INSERT INTO sessions VALUES ('codex:340fd0cd-7457-4e02-99a0-9291bd2103ee', 'b16cd0cb07137801');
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
INSERT INTO presence VALUES ('shop', '160e018ae2a0d43e', '/tmp/treadle-release/test_fill_postgresql_0/shop', 'main', 1798522259930, NULL, NULL, 0);
INSERT INTO presence VALUES ('shop', 'b16cd0cb07137801', '/tmp/treadle-release/test_fill_postgresql_0/side', 'side', 1798522260575, NULL, NULL, 1798522260575);
INSERT INTO presence VALUES ('shop', 'be8316cb4c962100', '/tmp/treadle-release/test_fill_postgresql_0/shop', 'main', 1798522260466, 45, NULL, 1798522260466);
INSERT INTO presence VALUES ('blog', '844ecb1ddbc19ac8', NULL, NULL, 1798522261343, NULL, NULL, 0);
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
    body TEXT NOT NULL, band TEXT, pile TEXT,
    PRIMARY KEY (project, num)
);
INSERT INTO tasks VALUES ('shop', 1, 4, 1798522257042, 1798522259360, 'done', 2, NULL, NULL, NULL, 'treadle/R-0001-count-to-one', NULL, NULL, NULL, NULL, '[]', 0, 'Count to one', '', NULL, 'done  -1:');
INSERT INTO tasks VALUES ('shop', 2, 3, 1798522259430, 1798522259727, 'todo', 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Count to two', '', NULL, 'todo  -1:');
INSERT INTO tasks VALUES ('shop', 6, 2, 1798522259814, 1798522259824, 'dropped', 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Take cheques', '', NULL, 'dropped  -1:');
INSERT INTO tasks VALUES ('shop', 7, 1, 1798522259832, 1798522259832, 'todo', 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Passkeys', 'Sign in without a password', 'now', 'todo  -1: (deliverables)');
INSERT INTO tasks VALUES ('shop', 5, 3, 1798522259805, 1798522259953, 'doing', 2, 3, NULL, NULL, NULL, '160e018ae2a0d43e', 1798522259938, NULL, 'shop', '["src/**"]', 0, 'Round the tax', '', NULL, 'doing 160e018ae2a0d43e -1:');
INSERT INTO tasks VALUES ('shop', 9, 1, 1798522259970, 1798522259970, 'todo', 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Gift cards', '', NULL, 'todo  -1:');
INSERT INTO tasks VALUES ('shop', 10, 1, 1798522259970, 1798522259970, 'todo', 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Gift wrap', '', NULL, 'todo  -1: todo');
INSERT INTO tasks VALUES ('shop', 3, 2, 1798522259782, 1798522260519, 'doing', 2, NULL, NULL, NULL, NULL, 'be8316cb4c962100', 1798522260519, 45, 'shop', '["src/cart.py"]', 0, 'Repair the checkout', 'Zoë''s café 🙂

    indented', NULL, 'doing be8316cb4c962100 45:');
INSERT INTO tasks VALUES ('shop', 8, 3, 1798522259913, 1798522260932, 'todo', 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Tidy the login', '', NULL, 'todo  -1:');
INSERT INTO tasks VALUES ('shop', 4, 1, 1798522259794, 1798522259794, 'todo', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Announce it', '', NULL, 'todo  -1: (answer) doing');
INSERT INTO tasks VALUES ('blog', 1, 1, 1798522261346, 1798522261346, 'backlog', 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Write about the checkout', '', NULL, 'backlog  -1:');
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
INSERT INTO dependencies VALUES ('shop', 10, 9, 'todo', 'todo');
CREATE INDEX dependencies_by_blocker ON dependencies (project, blocker, task);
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
INSERT INTO search (words, rowid) VALUES ('_gift _cards t 0009 gift cards shop 1', 4294967305);
INSERT INTO search (words, rowid) VALUES ('_gift _wrap t 0010 gift wrap shop 2', 4294967306);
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
INSERT INTO alerts VALUES ('160e018ae2a0d43e', 'shop', 43, 3, 'paths', 0);
INSERT INTO alerts VALUES ('160e018ae2a0d43e', 'shop', 47, 8, 'released', 0);
CREATE INDEX alerts_by_task ON alerts (project, task);
CREATE TABLE parked (
    actor TEXT NOT NULL,
    project TEXT NOT NULL,
    task BIGINT NOT NULL,
    claim TEXT NOT NULL,
    PRIMARY KEY (actor, project, task)
);
INSERT INTO parked VALUES ('b16cd0cb07137801', 'shop', 8, '{"status": "doing", "minutes": 45, "repository": "shop", "touches": ["src/auth/**"], "exclusive": true, "left_in": "todo"}');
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
INSERT INTO footprints VALUES ('shop', 'shop', 'src/cart.py', '/tmp/treadle-release/test_fill_postgresql_0/shop', 'be8316cb4c962100', 1798522260708, '44522c9fc9a3a3d433c579916acc91e20578ee43');
INSERT INTO footprints VALUES ('shop', 'shop', 'src/cart.py', '/tmp/treadle-release/test_fill_postgresql_0/side', 'b16cd0cb07137801', 1798522260773, '44522c9fc9a3a3d433c579916acc91e20578ee43');
CREATE TABLE said (
    session TEXT NOT NULL,
    topic TEXT NOT NULL,
    at BIGINT NOT NULL,
    PRIMARY KEY (session, topic)
);
INSERT INTO said VALUES ('claude:47e3f69e-36c5-4455-85c1-5813e8b3ff45', 'briefing', 1798522260481);
INSERT INTO said VALUES ('codex:340fd0cd-7457-4e02-99a0-9291bd2103ee', 'briefing', 1798522260588);
INSERT INTO said VALUES ('claude:47e3f69e-36c5-4455-85c1-5813e8b3ff45', 'claim shop 5 1798522259938', 1798522260683);
INSERT INTO said VALUES ('codex:340fd0cd-7457-4e02-99a0-9291bd2103ee', 'edits be8316cb4c962100 1798522260708 src/cart.py', 1798522260746);
INSERT INTO said VALUES ('codex:340fd0cd-7457-4e02-99a0-9291bd2103ee', 'claim shop 3 1798522260519', 1798522260746);
INSERT INTO said VALUES ('codex:340fd0cd-7457-4e02-99a0-9291bd2103ee', 'claim shop 5 1798522259938', 1798522260746);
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
INSERT INTO messages VALUES ('blog', 9, 'm-pbq7c1e2', 'm-pbq7c1e2', 0, 1798522261384, 'operator', 'shop', NULL, 1799127061383);
INSERT INTO messages VALUES ('shop', 48, 'm-6t2t3cwq', 'm-6t2t3cwq', 0, 1798522260957, 'operator', 'shop', '160e018ae2a0d43e', 0);
INSERT INTO messages VALUES ('shop', 49, 'm-rhxrkmtj', 'm-6t2t3cwq', 1, 1798522260978, '160e018ae2a0d43e', 'shop', 'operator', 0);
INSERT INTO messages VALUES ('shop', 50, 'm-3gce8n43', 'm-3gce8n43', 0, 1798522260989, 'operator', 'shop', '160e018ae2a0d43e', 0);
INSERT INTO messages VALUES ('shop', 55, 'm-jcjfmxqn', 'm-jcjfmxqn', 0, 1798522261036, 'operator', 'shop', '160e018ae2a0d43e', 0);
INSERT INTO messages VALUES ('shop', 58, 'm-ghkqw9ts', 'm-ghkqw9ts', 0, 1798522261054, 'operator', 'shop', '160e018ae2a0d43e', 0);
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
INSERT INTO mailboxes VALUES ('blog', '844ecb1ddbc19ac8', 0, 0, 0, 1, NULL, 0);
INSERT INTO mailboxes VALUES ('shop', '160e018ae2a0d43e', 5, 5, 0, 1, NULL, 0);
INSERT INTO mailboxes VALUES ('shop', 'b16cd0cb07137801', 0, 0, 0, 0, NULL, 0);
INSERT INTO mailboxes VALUES ('shop', 'be8316cb4c962100', 1, 1, 0, 1, NULL, 0);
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
INSERT INTO deliveries VALUES ('shop', '160e018ae2a0d43e', 1, 'm-6t2t3cwq', 0, 0);
INSERT INTO deliveries VALUES ('shop', '160e018ae2a0d43e', 2, 'm-3gce8n43', 0, 0);
INSERT INTO deliveries VALUES ('shop', '160e018ae2a0d43e', 3, 'm-jcjfmxqn', 0, 0);
INSERT INTO deliveries VALUES ('shop', '160e018ae2a0d43e', 4, 'm-ghkqw9ts', 0, 0);
INSERT INTO deliveries VALUES ('shop', '160e018ae2a0d43e', 5, 'm-pbq7c1e2', 0, 0);
INSERT INTO deliveries VALUES ('shop', 'be8316cb4c962100', 1, 'm-pbq7c1e2', 0, 0);
INSERT INTO deliveries VALUES ('shop', 'operator', 1, 'm-rhxrkmtj', 0, 0);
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
INSERT INTO requests VALUES ('m-pbq7c1e2', 'blog', 'shop', 'open', 1799127061383, NULL, NULL);
CREATE INDEX requests_open ON requests (project, deadline) WHERE state = 'open';
CREATE INDEX requests_by_task ON requests (to_project, task) WHERE task IS NOT NULL;
CREATE INDEX presence_by_actor ON presence (actor, project);
CREATE TABLE notices (
    project TEXT NOT NULL,
    seq BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    PRIMARY KEY (project, seq)
);
INSERT INTO notices VALUES ('shop', 52, 1798551061003);
CREATE INDEX notices_by_expiry ON notices (project, expires_at);
CREATE TABLE watchers (
    project TEXT NOT NULL,
    task BIGINT NOT NULL,
    actor TEXT NOT NULL,
    because BIGINT NOT NULL, 
    PRIMARY KEY (project, task, actor, because)
);
INSERT INTO watchers VALUES ('shop', 3, '160e018ae2a0d43e', 5);
INSERT INTO watchers VALUES ('shop', 5, 'be8316cb4c962100', 3);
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
INSERT INTO petitions VALUES ('shop', 'question', 1, 53, '160e018ae2a0d43e', 'open', NULL, NULL, NULL);
INSERT INTO petitions VALUES ('shop', 'question', 2, 54, '160e018ae2a0d43e', 'answered', 'm-jcjfmxqn', NULL, NULL);
INSERT INTO petitions VALUES ('shop', 'effect', 1, 57, '160e018ae2a0d43e', 'approved', 'm-ghkqw9ts', NULL, 1798525861053);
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
INSERT INTO access VALUES ('shop', 'gemini', 'denied', 60);
CREATE TABLE workplaces (
    project TEXT NOT NULL,
    worktree TEXT NOT NULL,
    actor TEXT NOT NULL,
    PRIMARY KEY (project, worktree)
);
INSERT INTO workplaces VALUES ('shop', '/tmp/treadle-release/test_fill_postgresql_0/side', 'b16cd0cb07137801');
CREATE TABLE radar_pairs (
    project TEXT NOT NULL,
    worktree TEXT NOT NULL,
    other TEXT NOT NULL,
    finding TEXT NOT NULL,
    found_at BIGINT NOT NULL,
    tried_at BIGINT NOT NULL,
    PRIMARY KEY (project, worktree, other)
);
INSERT INTO radar_pairs VALUES ('shop', '/tmp/treadle-release/test_fill_postgresql_0/shop', '/tmp/treadle-release/test_fill_postgresql_0/side', '{"paths": ["src/cart.py"], "conflicts": ["src/cart.py"], "unchecked": {}, "state": "0cd0627378751971336afe310f2472b8bf461d0cb129756a19de5f20d4aec110", "read": ["src/cart.py"]}', 1798522260804, 1798522260804);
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
INSERT INTO conflicts VALUES ('shop', '/tmp/treadle-release/test_fill_postgresql_0/shop', '/tmp/treadle-release/test_fill_postgresql_0/side', 'be8316cb4c962100', '{"codex-1": ["src/cart.py"]}', '[]');
INSERT INTO conflicts VALUES ('shop', '/tmp/treadle-release/test_fill_postgresql_0/side', '/tmp/treadle-release/test_fill_postgresql_0/shop', 'b16cd0cb07137801', '{"claude-1": ["src/cart.py"]}', '[]');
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
INSERT INTO runs VALUES ('shop', 1, 1, 'shop', '/tmp/treadle-release/test_fill_postgresql_0/shop/.git', 'operator', '{"task":1,"title":"Count to one","body":"","context":"","lane":{"command":["sh","-c",". /tmp/treadle-release/test_fill_postgresql_0/scripts/library; cat > \"$SHOP/$TREADLE_RUN.$TREADLE_ROUND.$TREADLE_ROLE\"; . \"$SHOP/$TREADLE_TASK\""],"name":"script"},"reviewers":[{"command":["sh","-c",". /tmp/treadle-release/test_fill_postgresql_0/scripts/library; cat > \"$SHOP/$TREADLE_RUN.$TREADLE_ROUND.$TREADLE_ROLE\"; . \"$SHOP/review\""],"name":"judge"}],"bench":{"checks":{"test":"! git grep --line-number BROKEN -- ''*.txt''"},"setup":null,"copy":[],"env":[],"deadline":3600000},"target":"main","deliver":"local","merge":"auto","rounds":1,"review_bytes":200000,"jobs":4,"attempts":2,"base":"5434f29fd983ef63c544a76a72b5003d7b733f31","head":"5434f29fd983ef63c544a76a72b5003d7b733f31","tree":"dcf696fea7e03c09f25e956024e009962c234879","branch":null,"pr":null,"touches":[],"exclusive":false,"read_only":false,"gates_only":false,"needs_plan":false,"shared":false}', '3ba562cb59384f9f09e8efbe7995e8f40f1ad51ee47f94dc14b69a2c462008d3', 1798522258538, 1798522259371, 1798522258551, 1798522259356, '3e8bbf3a43cb5706', 'merged', NULL, 'It is in main as 44522c9fc9.', NULL, 3, NULL, 20435, 'treadle/R-0001-count-to-one', '5434f29fd983ef63c544a76a72b5003d7b733f31', 'dddd80e1407e6333b2c9ce5b3f49bbe3aee4422e', NULL, 'dcf696fea7e03c09f25e956024e009962c234879', 1, 1, NULL, 1798522259299, 0, '44522c9fc9a3a3d433c579916acc91e20578ee43', '44522c9fc9a3a3d433c579916acc91e20578ee43', NULL, 'home:41d62abe', '41d62abe', NULL, 0);
INSERT INTO runs VALUES ('shop', 2, 2, 'shop', '/tmp/treadle-release/test_fill_postgresql_0/shop/.git', 'operator', '{"task":2,"title":"Count to two","body":"","context":"","lane":{"command":["sh","-c",". /tmp/treadle-release/test_fill_postgresql_0/scripts/library; cat > \"$SHOP/$TREADLE_RUN.$TREADLE_ROUND.$TREADLE_ROLE\"; . \"$SHOP/spent\""],"name":"spent"},"reviewers":[{"command":["sh","-c",". /tmp/treadle-release/test_fill_postgresql_0/scripts/library; cat > \"$SHOP/$TREADLE_RUN.$TREADLE_ROUND.$TREADLE_ROLE\"; . \"$SHOP/review\""],"name":"judge"}],"bench":{"checks":{"test":"! git grep --line-number BROKEN -- ''*.txt''"},"setup":null,"copy":[],"env":[],"deadline":3600000},"target":"main","deliver":"local","merge":"auto","rounds":1,"review_bytes":200000,"jobs":4,"attempts":2,"base":"44522c9fc9a3a3d433c579916acc91e20578ee43","head":"44522c9fc9a3a3d433c579916acc91e20578ee43","tree":"8fe5be45e62384009a2c4561892704d2cc49d156","branch":null,"pr":null,"touches":[],"exclusive":false,"read_only":false,"gates_only":false,"needs_plan":false,"shared":false}', 'bacb0d67bbce9ce620fea47404a57b47781dcbb6deaa108abd509ab5cf8d49f0', 1798522259494, 1798522259735, 1798522259508, 1798522259724, 'c6d5c6baada6d416', 'failed', 'agent_error', 'spent is out of quota, and now paused.', NULL, 3, NULL, 24928, 'treadle/R-0002-count-to-two', '44522c9fc9a3a3d433c579916acc91e20578ee43', '44522c9fc9a3a3d433c579916acc91e20578ee43', NULL, '8fe5be45e62384009a2c4561892704d2cc49d156', 1, 1, NULL, NULL, 0, NULL, NULL, NULL, 'home:41d62abe', '41d62abe', NULL, 0);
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
INSERT INTO verdicts VALUES ('shop', 'dddd80e1407e6333b2c9ce5b3f49bbe3aee4422e', '0e9d154ce2eaffaa4df18bd0b7fd6e8a', 11);
INSERT INTO verdicts VALUES ('shop', 'dddd80e1407e6333b2c9ce5b3f49bbe3aee4422e', '9dcaf9a6880b8cb11407a20c44421fdb', 12);
INSERT INTO verdicts VALUES ('shop', 'dddd80e1407e6333b2c9ce5b3f49bbe3aee4422e', 'bb53b392ce9dd5e1176d1768139dcea0', 13);
INSERT INTO verdicts VALUES ('shop', '8fe5be45e62384009a2c4561892704d2cc49d156', 'bb53b392ce9dd5e1176d1768139dcea0', 13);
INSERT INTO verdicts VALUES ('shop', 'dddd80e1407e6333b2c9ce5b3f49bbe3aee4422e', '5d0d75a0ba120103a248d48d065a5614', 14);
INSERT INTO verdicts VALUES ('shop', 'dddd80e1407e6333b2c9ce5b3f49bbe3aee4422e', '3449a05378916110ed07fb695b8dd23d', 16);
INSERT INTO verdicts VALUES ('shop', '8fe5be45e62384009a2c4561892704d2cc49d156', '3449a05378916110ed07fb695b8dd23d', 16);
INSERT INTO verdicts VALUES ('shop', 'a75a66456f695af8e4b1af8a0d0872685dce2d0a89072aa89ac543d865de20fa', '4ffc58c104c00dec6aa4991d4cfc5465', 36);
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
INSERT INTO launches VALUES ('shop', 1, 1, 1798522259003, 'script', 'write', NULL, NULL, NULL, NULL, 34);
INSERT INTO launches VALUES ('shop', 1, 2, 1798522259235, 'judge', 'review', NULL, NULL, NULL, NULL, 25);
INSERT INTO launches VALUES ('shop', 2, 1, 1798522259683, 'spent', 'write', NULL, NULL, NULL, NULL, 21);
CREATE TABLE paused_lanes (
    project TEXT NOT NULL,
    lane TEXT NOT NULL,
    resumes_at BIGINT NOT NULL,
    PRIMARY KEY (project, lane)
);
INSERT INTO paused_lanes VALUES ('shop', 'spent', 1798524059709);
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
INSERT INTO track_plans VALUES ('shop', 7, 35, 'a75a66456f695af8e4b1af8a0d0872685dce2d0a89072aa89ac543d865de20fa', '/tmp/treadle-release/test_fill_postgresql_0/shop', 'plan.md', NULL, 0, 37);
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
INSERT INTO rotations VALUES ('shop', 1, 46, 'be8316cb4c962100', 'claude:47e3f69e-36c5-4455-85c1-5813e8b3ff45', 'waiting', 'bcac4f6b90c9b0825eb813e9', '/tmp/treadle-release/test_fill_postgresql_0/shop');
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
INSERT INTO tokens VALUES ('4d878762ea2c1a474f7a83e85d473ac02890ea6801bb21878d4f2f4959a89a1e', 'ana', 'ana', 'agent', '["blog"]', 1798522261253, NULL);
INSERT INTO tokens VALUES ('e7b1085eae02fca1d6dace0e4ed5a38e55be8aecb4ef0c36dc5b83865e0e7e74', 'metrics', 'metrics', 'agent', '["blog"]', 1798522261324, 1798522261334);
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
INSERT INTO memory_files VALUES ('blog', 'ana-note-posts-have-500-words-c89f.md', 1798522261366, 200, '---
id: "3d953cc0"
agent: "ana"
platform: "cli"
timestamp: "2026-12-29T05:31:01Z"
type: "note"
tier: "hot"
summary: "Posts have 500 words"
project_id: "blog"
session_id: "sess-74872313"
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
INSERT INTO run_logs VALUES ('shop', 1, '[05:30:58] round 1 of 1: script is working
[05:30:59] committed dddd80e140: 1 file changed
[05:30:59] checking test
$ ! git grep --line-number BROKEN -- ''*.txt''
[05:30:59] judge is reviewing
{"verdict": "pass", "findings": []}
[05:30:59] merged: It is in main as 44522c9fc9.
', 275, 275);
INSERT INTO run_logs VALUES ('shop', 2, '[05:30:59] round 1 of 1: spent is working
[05:30:59] failed (agent_error): spent is out of quota, and now paused.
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
INSERT INTO run_diffs VALUES ('shop', 1, '5434f29fd983ef63c544a76a72b5003d7b733f31', 'dddd80e1407e6333b2c9ce5b3f49bbe3aee4422e', '["one.txt"]', ' one.txt | 1 +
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
INSERT INTO homes VALUES ('shop', '41d62abe');
INSERT INTO homes VALUES ('blog', '41d62abe');
CREATE TABLE aliases (
    project TEXT NOT NULL,
    folded TEXT NOT NULL, 
    alias TEXT NOT NULL,
    task BIGINT NOT NULL,
    PRIMARY KEY (project, folded)
)
WITHOUT ROWID 
;
INSERT INTO aliases VALUES ('shop', 'shop-1', 'shop-1', 9);
INSERT INTO aliases VALUES ('shop', 'shop-2', 'shop-2', 10);
CREATE INDEX aliases_by_task ON aliases (project, task, alias);
CREATE TABLE imports (
    project TEXT NOT NULL,
    format TEXT NOT NULL,
    task BIGINT NOT NULL,
    id TEXT NOT NULL, 
    board INTEGER NOT NULL, 
    created BIGINT, 
    updated BIGINT NOT NULL, 
    saved BIGINT NOT NULL, 
    fields TEXT NOT NULL, 
    versions TEXT NOT NULL, 
    PRIMARY KEY (project, format, task)
)
WITHOUT ROWID 
;
INSERT INTO imports VALUES ('shop', 'beads', 9, 'shop-1', 0, NULL, 0, 0, 'e028bd35330b153bec6af1b425cbfc4ff4dbdf210d4cbb2925cbfc4f0d4cbb2925cbfc4f25cbfc4f25cbfc4f25cbfc4f', 'eddad5be');
INSERT INTO imports VALUES ('shop', 'beads', 10, 'shop-2', 0, NULL, 0, 0, '09503923330b153bec6af1b425cbfc4ff4dbdf210d4cbb2925cbfc4f84f6b8b025cbfc4f25cbfc4f25cbfc4f25cbfc4f', '57d68a84');
CREATE TABLE piles (
    project TEXT NOT NULL,
    pile TEXT NOT NULL,
    status TEXT NOT NULL,
    assignee TEXT,
    minutes INTEGER,
    size BIGINT NOT NULL,
    PRIMARY KEY (project, pile)
)
WITHOUT ROWID 
;
INSERT INTO piles VALUES ('blog', 'backlog  -1:', 'backlog', NULL, NULL, 1);
INSERT INTO piles VALUES ('shop', 'doing 160e018ae2a0d43e -1:', 'doing', '160e018ae2a0d43e', NULL, 1);
INSERT INTO piles VALUES ('shop', 'doing be8316cb4c962100 45:', 'doing', 'be8316cb4c962100', 45, 1);
INSERT INTO piles VALUES ('shop', 'done  -1:', 'done', NULL, NULL, 1);
INSERT INTO piles VALUES ('shop', 'dropped  -1:', 'dropped', NULL, NULL, 1);
INSERT INTO piles VALUES ('shop', 'todo  -1:', 'todo', NULL, NULL, 3);
INSERT INTO piles VALUES ('shop', 'todo  -1: (answer) doing', 'todo', NULL, NULL, 1);
INSERT INTO piles VALUES ('shop', 'todo  -1: (deliverables)', 'todo', NULL, NULL, 1);
INSERT INTO piles VALUES ('shop', 'todo  -1: todo', 'todo', NULL, NULL, 1);
CREATE VIEW sorting AS SELECT project, num, status, assignee, minutes, pile,
    status || ' ' || COALESCE(assignee, '') || ' ' || COALESCE(minutes, -1) || ':'
    || CASE WHEN band IS NULL THEN '' ELSE ' (deliverables)' END
    || COALESCE((
        SELECT MAX(' (answer)') FROM holds h
        WHERE h.project = t.project AND h.task = t.num AND is_open = 1
    ), '')
    || COALESCE((
        SELECT ' ' || group_concat(blocker_status, ' ') 

        FROM (
            SELECT DISTINCT blocker_status FROM dependencies d
            WHERE d.project = t.project AND d.task = t.num ORDER BY blocker_status
        ) AS blockers
    ), '') AS due
FROM tasks t;
CREATE INDEX tasks_by_pile ON tasks (project, pile, priority, num);
CREATE INDEX tasks_with_paths ON tasks (project, repository) WHERE repository IS NOT NULL;
CREATE INDEX tasks_by_source ON tasks (project, source, num) WHERE source IS NOT NULL;
CREATE INDEX tasks_by_change ON tasks (project, status, updated_at, num);
COMMIT;
