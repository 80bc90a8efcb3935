PRAGMA journal_mode = WAL;
BEGIN;
CREATE TABLE store (
    id TEXT NOT NULL,
    version INTEGER NOT NULL
);
INSERT INTO store VALUES ('301b5c97e55d7ee1', 9);
CREATE TABLE projects (
    id TEXT PRIMARY KEY,
    number INTEGER NOT NULL UNIQUE,
    repository TEXT NOT NULL, 
    workflow TEXT, 
    workflow_from TEXT, 
    head_seq BIGINT NOT NULL DEFAULT 0,
    head_hash TEXT NOT NULL DEFAULT ''
, memory_version BIGINT, moved_to TEXT, mover TEXT);
INSERT INTO projects VALUES ('blog', 2, 'blog', NULL, NULL, 9, '31cce56cc90bb8b769d13b3c8d5022f8677e226a20e823164693e9eae0371498', 1798718440109, NULL, NULL);
INSERT INTO projects VALUES ('shop', 1, 'shop', '{"name": "custom", "initial": "todo", "statuses": [{"id": "todo", "label": "todo"}, {"id": "doing", "label": "Being done", "active": true}, {"id": "review", "label": "review"}, {"id": "done", "label": "done", "terminal": true}, {"id": "dropped", "label": "dropped", "terminal": true, "failure": true}], "transitions": {"todo": ["doing", "dropped"], "doing": ["todo", "review", "done"], "review": ["doing", "done"], "done": [], "dropped": []}, "on_claim": "doing", "on_release": "todo", "on_done": "review", "on_merge": "done"}', '/tmp/treadle-release/test_fill_postgresql_0/shop/.git', 60, 'd7a77bbe71f9d0c4804e26a2c8478c7551313f2193ef540e01b82ad762c7d1d7', NULL, NULL, NULL);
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
INSERT INTO clones VALUES ('@ana.63065997:/tmp/treadle-release/test_fill_postgresql_0/ana/shop/.git', 'blog', 'blog', '@ana.63065997:/tmp/treadle-release/test_fill_postgresql_0/ana/shop', '/tmp/treadle-release/test_fill_postgresql_0/origin.git', NULL, '{}', NULL, NULL);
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
INSERT INTO events VALUES ('shop', 1, 1, 1798718433981, 'operator', 'operator', 'project.create', NULL, '{}', '47666f81c8e292fe0df22589ba250af33a9c6d7808738e2164125ef4f216d007', NULL);
INSERT INTO events VALUES ('shop', 2, 1, 1798718433988, 'operator', 'operator', 'project.clone', NULL, '{"repository":"shop"}', 'd1aa39bd2dc99989265ce28cabf718b4628fa43bb59e0f257e15cfccfddfb41c', NULL);
INSERT INTO events VALUES ('shop', 3, 1, 1798718434088, 'operator', 'operator', 'project.workflow', NULL, '{"digests":{"definition":"50c47f785acd06a82b9df3994db7c0f60d0ddf1dbdeacd4de8d137562c224de2"}}', 'a3ba6aa021046a788f64626fa9472909dd67a306de36493ecd1e14b010b2d234', '{"definition":["3ae40652e751b8a7ec5d8331","{\"name\": \"custom\", \"initial\": \"todo\", \"statuses\": [{\"id\": \"todo\", \"label\": \"todo\"}, {\"id\": \"doing\", \"label\": \"Being done\", \"active\": true}, {\"id\": \"review\", \"label\": \"review\"}, {\"id\": \"done\", \"label\": \"done\", \"terminal\": true}, {\"id\": \"dropped\", \"label\": \"dropped\", \"terminal\": true, \"failure\": true}], \"transitions\": {\"todo\": [\"doing\", \"dropped\"], \"doing\": [\"todo\", \"review\", \"done\"], \"review\": [\"doing\", \"done\"], \"done\": [], \"dropped\": []}, \"on_claim\": \"doing\", \"on_release\": \"todo\", \"on_done\": \"review\", \"on_merge\": \"done\"}"]}');
INSERT INTO events VALUES ('shop', 4, 1, 1798718434090, 'operator', 'operator', 'task.create', 1, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"13cb1cb98f9348bbcd10efc5e2f96ed108411a51117b8c74643e5d527ab23bdd","body":"41f889bada75149ff837946c1c69542454c394ac21baae899641cf806250413e"}}', '7c164e8dee0e9062f3fa685619f8b271ea8966fa51e4073c39bdf6ff25022d6a', '{"title":["c207590d647c4320d21aee05","Count to one"],"body":["56f3e48c74f0e56f4815d437",""]}');
INSERT INTO events VALUES ('shop', 5, 1, 1798718436235, 'operator', 'operator', 'run.stage', NULL, '{"run":1,"task":1,"digest":"e5e1972b4d277e33017f9a0b0ee67da6735c0d11d163e5574db43d04fca73fa1"}', '84b00f99b948798ba6275f9a905e6fc13cb46b07c9f816c429624cf10f06c0b2', NULL);
INSERT INTO events VALUES ('shop', 6, 1, 1798718436243, 'operator', 'operator', 'run.fire', NULL, '{"run":1,"digest":"e5e1972b4d277e33017f9a0b0ee67da6735c0d11d163e5574db43d04fca73fa1"}', 'a8c4b1e4027c153b635569ec2906637238b9ab01e9e3b67fb58aeef5046596a5', NULL);
INSERT INTO events VALUES ('shop', 7, 1, 1798718436251, 'operator', 'operator', 'task.claim', 1, '{"rev":2,"set":{"status":"doing","assignee":"6d79506f2d1c12be","claimed_at":1798718436250},"from":"todo","holder":"run-1"}', '5d9bc4ab9cdc8014a2514465d470024e11d0e6197e3f4bfd1c80f39d5be7fdff', NULL);
INSERT INTO events VALUES ('shop', 8, 1, 1798718436982, '6d79506f2d1c12be', 'run-1', 'run.launch', NULL, '{"run":1,"lane":"script","role":"write","epoch":2,"excuse":null,"ended":"exit","status":0}', '401c519eda467a97cb96f4d9bf262173d8777f788954e7fac76f4aeb2fb5cb69', NULL);
INSERT INTO events VALUES ('shop', 9, 1, 1798718436985, '6d79506f2d1c12be', 'run-1', 'run.report', NULL, '{"run":1,"round":1,"digests":{"report":"9dcaac6abcc17283346845a7f678349af4d5e022da64604c98e3ab0a9c135fad"}}', 'b22905ba7b28fae1485fa66142e0cf4212f6591ed6bbee11f24148c0dce1a8c6', '{"report":["73c9f06a068940c5edcd6c28",""]}');
INSERT INTO events VALUES ('shop', 10, 1, 1798718437047, '6d79506f2d1c12be', 'run-1', 'run.commit', NULL, '{"run":1,"commit":"af1384c102250a27d8348162dbd7ea8f757ed377"}', 'a370519abe5be8078fa11c24b14123b69d2737efcabe593cc22d0b62d30c1972', NULL);
INSERT INTO events VALUES ('shop', 11, 1, 1798718437116, '6d79506f2d1c12be', 'run-1', 'gate.verdict', NULL, '{"run":1,"round":1,"gate":"credentials","commit":"af1384c102250a27d8348162dbd7ea8f757ed377","outcome":"pass"}', 'bccaae0f4b46085a7c21838f9fd7a3a322d1b4357118ff96665a3eee28bda676', NULL);
INSERT INTO events VALUES ('shop', 12, 1, 1798718437130, '6d79506f2d1c12be', 'run-1', 'gate.verdict', NULL, '{"run":1,"round":1,"gate":"diff","commit":"af1384c102250a27d8348162dbd7ea8f757ed377","outcome":"pass"}', 'ff53096540bb998c0ae2be6fd27b93a2eef4c9a8bcab0e6c9c3c6552098dc282', NULL);
INSERT INTO events VALUES ('shop', 13, 1, 1798718437190, '6d79506f2d1c12be', 'run-1', 'gate.verdict', NULL, '{"run":1,"round":1,"gate":"check:test","commit":"af1384c102250a27d8348162dbd7ea8f757ed377","outcome":"pass","tree":"8fe5be45e62384009a2c4561892704d2cc49d156"}', '3647e43edc1987e9d394bd20e7862d6ddab435685187879ce5d27b23a0f98010', NULL);
INSERT INTO events VALUES ('shop', 14, 1, 1798718437234, '6d79506f2d1c12be', 'run-1', 'gate.verdict', NULL, '{"run":1,"round":1,"gate":"settings","commit":"af1384c102250a27d8348162dbd7ea8f757ed377","outcome":"pass"}', 'ff63dc129d33c19d774c67b344c7e9a24109c9f5c787dbbe8a4366d19b34a979', NULL);
INSERT INTO events VALUES ('shop', 15, 1, 1798718437302, '6d79506f2d1c12be', 'run-1', 'run.launch', NULL, '{"run":1,"lane":"judge","role":"review","epoch":2,"excuse":null,"ended":"exit","status":0}', '5f1c3954696eeffde62596a874611cd38c7fc5306b66d33726d57fee1211e6ea', NULL);
INSERT INTO events VALUES ('shop', 16, 1, 1798718437320, '6d79506f2d1c12be', 'run-1', 'gate.verdict', NULL, '{"run":1,"round":1,"gate":"review:judge","commit":"af1384c102250a27d8348162dbd7ea8f757ed377","outcome":"pass","tree":"8fe5be45e62384009a2c4561892704d2cc49d156"}', 'b8fabc7aca1297debed02a0b32f35655cc91587e5c1988ed2d23160b5d24e0d3', NULL);
INSERT INTO events VALUES ('shop', 17, 1, 1798718437344, '6d79506f2d1c12be', 'run-1', 'run.pass', NULL, '{"run":1,"commit":"af1384c102250a27d8348162dbd7ea8f757ed377"}', '8d801354aff259103bb392abcf043aa52b93e4d4b60f7526a83db359cce5d923', NULL);
INSERT INTO events VALUES ('shop', 18, 1, 1798718437347, '6d79506f2d1c12be', 'run-1', 'task.move', 1, '{"rev":3,"set":{"status":"review"},"from":"doing"}', 'b4ea93788b607d3f7843323e0ec52bcd4408d1f38be98d666e4dc38a7f485cb1', NULL);
INSERT INTO events VALUES ('shop', 19, 1, 1798718437433, '6d79506f2d1c12be', 'run-1', 'run.receipt', NULL, '{"run":1,"task":1,"digest":"e5e1972b4d277e33017f9a0b0ee67da6735c0d11d163e5574db43d04fca73fa1","state":"merged","reason":null,"base":"4abbfbc6379c43ec11e46fc31971a46d14675404","head":"af1384c102250a27d8348162dbd7ea8f757ed377","merged":"7d0899124bb571242709ac18a44856eb9973f26d","pr":null,"round":1,"seconds":1,"input_tokens":null,"output_tokens":null,"cost_usd":null,"digests":{"detail":"999c6afdda1b5d18e17888089ef189e99f3d198c1c939472d264ad3ddc97c057"}}', '265e20ceb6ef061df23228c70fabe750c8f7fb19a8163c7b47fe48d61a03cbc2', '{"detail":["e935666a336da2e09fa343c5","It is in main as 7d0899124b."]}');
INSERT INTO events VALUES ('shop', 20, 1, 1798718437436, '6d79506f2d1c12be', 'run-1', 'task.merge', 1, '{"rev":4,"set":{"status":"done","branch":"treadle/R-0001-count-to-one","assignee":null,"claimed_at":null},"from":"review","former":"run-1","digests":{"why":"c95df40e580a165852d6de7f968015ad40be3c813cb670a88a66abd7a2a4c157"}}', 'd9e683d392b3629fe86918445897bf065771829a5e89bd8072ba97562a022c55', '{"why":["8c47cd350b932568ce67efa0","R-0001 merged"]}');
INSERT INTO events VALUES ('shop', 21, 1, 1798718437521, 'operator', 'operator', 'task.create', 2, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"231f057c6e475e2463bfba4326778503091829371a88eed8a96d8fe1321a1973","body":"32036ab82eaa47157533fbfc6f0192a3150581ab3d469e7a6c4fb3294576aa8a"}}', '53ee2876095f8270867aea06e5d2e47bb85008652d5b7a74893e413cde64435b', '{"title":["ddb64e94b140a971d953eec6","Count to two"],"body":["7bd74743a9ad770289a0c5be",""]}');
INSERT INTO events VALUES ('shop', 22, 1, 1798718437609, 'operator', 'operator', 'run.stage', NULL, '{"run":2,"task":2,"digest":"bc49e8e3c8f935b8b0854f09de392fdc22d721684c60bb7913a41cc02d30417c"}', '13dba368489332ce1baf79b3bbaa6a0ec417eaa3ec7b765975259c83c9288765', NULL);
INSERT INTO events VALUES ('shop', 23, 1, 1798718437616, 'operator', 'operator', 'run.fire', NULL, '{"run":2,"digest":"bc49e8e3c8f935b8b0854f09de392fdc22d721684c60bb7913a41cc02d30417c"}', '6917a297b12e29282e4977362f786d518a2008da1d841491df95dcd5a9d0d50c', NULL);
INSERT INTO events VALUES ('shop', 24, 1, 1798718437624, 'operator', 'operator', 'task.claim', 2, '{"rev":2,"set":{"status":"doing","assignee":"1a3000907dd6544b","claimed_at":1798718437624},"from":"todo","holder":"run-2"}', '3a007d900638b2fd6ff971334f5af7b4db41890c6084ad11a745ea9dc936274d', NULL);
INSERT INTO events VALUES ('shop', 25, 1, 1798718437904, '1a3000907dd6544b', 'run-2', 'run.launch', NULL, '{"run":2,"lane":"spent","role":"write","epoch":2,"excuse":"quota","ended":"exit","status":75}', '7fd7f536fee3f9fca11753d69db872a9752b2bd01705e6dc9fd658caac8b1c87', NULL);
INSERT INTO events VALUES ('shop', 26, 1, 1798718437906, '1a3000907dd6544b', 'run-2', 'lane.pause', NULL, '{"lane":"spent","resumes_at":1798720237905}', '5e37534f2f8c835c6b6ae4e90250368ac3115c9535a4c498ee726cd3ddefdc16', NULL);
INSERT INTO events VALUES ('shop', 27, 1, 1798718437923, '1a3000907dd6544b', 'run-2', 'run.receipt', NULL, '{"run":2,"task":2,"digest":"bc49e8e3c8f935b8b0854f09de392fdc22d721684c60bb7913a41cc02d30417c","state":"failed","reason":"agent_error","base":"7d0899124bb571242709ac18a44856eb9973f26d","head":"7d0899124bb571242709ac18a44856eb9973f26d","merged":null,"pr":null,"round":1,"seconds":0,"input_tokens":null,"output_tokens":null,"cost_usd":null,"digests":{"detail":"18fffb34722aeef7fbbaa4e839473137ae9b797dbb34899fc8e07a8251d49357"}}', '05fe4f3f4b3d7e821b02ea1fadc977c2b421d25bc26b4dda240ee19bd457dfeb', '{"detail":["2e1b10c950d69ca00edef03a","spent is out of quota, and now paused."]}');
INSERT INTO events VALUES ('shop', 28, 1, 1798718437927, '1a3000907dd6544b', 'run-2', 'task.release', 2, '{"rev":3,"set":{"status":"todo","assignee":null,"claimed_at":null},"from":"doing","former":"run-2","digests":{"why":"4d736d07c6813f16a3529a1ff0ef84847d46302b7bfa87d2a783c43f8bb28a46"}}', '70ff630de1780311524cfa330763bba41b69f7e75b66d659fe35cf46c75c8ca6', '{"why":["cfd0beb6c14142b2cfffbf2d","R-0002 failed: agent_error"]}');
INSERT INTO events VALUES ('shop', 29, 1, 1798718437987, 'operator', 'operator', 'task.create', 3, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":["pay"],"after":[]},"digests":{"title":"b177a9185808742f83a9c77f53881e5df898645d674fe6d57711b8b273d42171","body":"0c52ffbaef04c2bf2a3938f389f83b236933170affdcbb03d241647409254264"}}', '282e03671093aaac974c1a2182613c68fd1efe2226e5c65c5503de314531eda0', '{"title":["5762b47a75adc60ecd9e8eb1","Repair the checkout"],"body":["692f938655dff6e2d6d37f21","Zoë''s café 🙂\n\n    indented"]}');
INSERT INTO events VALUES ('shop', 30, 1, 1798718438004, 'operator', 'operator', 'task.create', 4, '{"rev":1,"set":{"status":"todo","priority":1,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[3]},"digests":{"title":"1a74c3db29aa422a7bcf7f8945316b99e93b800d3d12c917d6bba90b070f6994","body":"0f9b66e88552f6abfc75d2dc3c25bcc6683982f6153dd81c1e57173e9fcc3816"}}', 'f67ff1f77b1e347b1ee319e4bfc5ffc168a18b1acdf8814698e085a2c7dec479', '{"title":["6fe3c1e60ef1226580669bdd","Announce it"],"body":["6d8c6ba4fb97d2c9bb5b9999",""]}');
INSERT INTO events VALUES ('shop', 31, 1, 1798718438014, 'operator', 'operator', 'task.create', 5, '{"rev":1,"set":{"status":"todo","priority":2,"parent":3,"source":null,"pr":null,"branch":null,"band":null,"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"ff17d358bfa3dc1292152a97527c848b708be8f1afc0d53a5d2e9795aae18a8f","body":"d451d5da8430e1dac7f1ffb76ad6cf50f46d96703f779dbf3dcb0c608b2520fe"}}', '0fa96b3935488f377ef45cf43c8628b7d1bde05c96fe48915a81547b279ca5b4', '{"title":["d57b1579ddc997576b0f71a8","Round the tax"],"body":["7d9c5c5f0bfb1188919a5911",""]}');
INSERT INTO events VALUES ('shop', 32, 1, 1798718438024, 'operator', 'operator', 'task.create', 6, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"152793d7dcf765f1a6c040d637f07371c75c8138bca12d68f88c96700dc16557","body":"4a6fa797b36760963d27c0e201577ec0880d2a0d129657e4f24501e6f6a3c7ce"}}', 'e46810fa372cc030a67bddc9de1fb75657f589e61df58ac589562c72450e2b14', '{"title":["25422398725135df98a0a599","Take cheques"],"body":["2c0e1a5800626e92dc52a4ba",""]}');
INSERT INTO events VALUES ('shop', 33, 1, 1798718438033, 'operator', 'operator', 'task.move', 6, '{"rev":2,"set":{"status":"dropped"},"from":"todo"}', 'e859b2ddc5132d45810f171c765d76384d7046a32ca6a9866d49fb3e6fc5fc30', NULL);
INSERT INTO events VALUES ('shop', 34, 1, 1798718438044, 'operator', 'operator', 'task.create', 7, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":"now","assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"0156957d27aacc4ab70bf8692b792f1f227af4b4d3bbc0bd726c0e4b6abf4f8b","body":"f180b3954ab393d6fbde409b62bf5c5dbc63b94ad4ecee14aad54f36857e2179"}}', '865ae0a43ee77192bf912286ee16593dd8990cdb3bacaa4b66a3202de133693f', '{"title":["b7d96c99356159196235bb0b","Passkeys"],"body":["f4569d5b2d5a465a21ce2e05","Sign in without a password"]}');
INSERT INTO events VALUES ('shop', 35, 1, 1798718438082, 'operator', 'operator', 'plan.submit', NULL, '{"id":"T-0007","plan":"a75a66456f695af8e4b1af8a0d0872685dce2d0a89072aa89ac543d865de20fa","digests":{"plan":"598b7fcaf7f87be321db306bc20e8523c21e2f3a8d407fec8bfeffeea8f76b7f"}}', 'd93ed2970138e0b75f1fef24340604c3765789439498106b32ecc0cd1a7c0936', '{"plan":["f9eec1c694afbcf785450686","1. Store credentials.\n"]}');
INSERT INTO events VALUES ('shop', 36, 1, 1798718438153, 'operator', 'operator', 'gate.verdict', NULL, '{"gate":"judge","plan":"a75a66456f695af8e4b1af8a0d0872685dce2d0a89072aa89ac543d865de20fa","outcome":"pass","id":"T-0007","tries":1,"cost_usd":null}', 'f9caf381474dca0ffd1dc724c88ae8e9892c8e3bc0b23cca118f06f26efc8b0c', NULL);
INSERT INTO events VALUES ('shop', 37, 1, 1798718438157, 'operator', 'operator', 'gate.verdict', NULL, '{"gate":"plan","plan":"a75a66456f695af8e4b1af8a0d0872685dce2d0a89072aa89ac543d865de20fa","outcome":"pass","id":"T-0007","seats":[36],"round":1,"is_last":false}', '35882cb310d2b113d883b34e195e66a4da7799ad5050811f73865392d629598c', NULL);
INSERT INTO events VALUES ('shop', 38, 1, 1798718438166, 'operator', 'operator', 'task.create', 8, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"43ae3f6bb97ce04bb05a1e3c6883581dd5a880f200baaa88721e54602635afd6","body":"cbcd396bab7d03cc7c919af9d2ac659db6efa3853cbb08a99b28b0a3653141de"}}', '94e69ac601d5e0cbdc2f3420e364d245c0a48d767e31c787ef0894fdc275f4a0', '{"title":["62f94ffcea9aaaeacbb88169","Tidy the login"],"body":["0711cef03fe67a7867530fc4",""]}');
INSERT INTO events VALUES ('shop', 39, 1, 1798718438198, '757e2e093d4d7c74', 'builder', 'task.claim', 5, '{"rev":2,"set":{"status":"doing","assignee":"757e2e093d4d7c74","claimed_at":1798718438198,"repository":"shop","touches":["src/**"]},"from":"todo","holder":"builder"}', '19067057cf2ace07b001b32b8792b4af90d377c5cde892cd783109dbb9911906', NULL);
INSERT INTO events VALUES ('shop', 40, 1, 1798718438216, '757e2e093d4d7c74', 'builder', 'task.handoff', 5, '{"rev":3,"set":{},"digests":{"note":"2305c08c884522a14fe03e624724bfd2115c0f1dc4ad765d96fd4d60b1614012","handoff":"9af9a4fab17ef38d2bd7fb82638146cd28e94d9adca675f3cef013df1dd4496f"}}', 'fd94860f85bb3fd9ba0e47f93736235814ff3584a4a9e787c4cfa3dcb9566c9c', '{"note":["a45c527690a48b03b5d59e2c","Halves go to the even cent"],"handoff":["79f28a046a9511267ac544c1","rounding"]}');
INSERT INTO events VALUES ('shop', 41, 1, 1798718438249, 'operator', 'operator', 'task.import', 9, '{"rev":1,"set":{"status":"todo","priority":0,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"times":{"created_at":1798718438246,"updated_at":1798718438246},"import":"beads","digests":{"title":"c2982267c1432d61641d3eac3a1b951f82e1072cbcc3b8f6b4386e901f3f4f0d","body":"705735df27e5c57033c83921fefdbc280aeba43dbb706b9ef5a1fedb34771575","past":"2b8cbafe0c928e1e10a0db0412b5f10940da86ff3f0fe0fab75bc8934077ce2f"}}', 'd87c4bea625c0bbc37fbbd3b190189957b37dbd7cb7a10d9c744902f05236acb', '{"title":["39a4952b403e3234b8aa9422","Gift cards"],"body":["1c4f8a9e8fb393da2678ed1a",""],"past":["75acaad20bd8a78b4ac673fc","[{\"action\":\"create\",\"at\":1798718438246,\"by\":\"unknown\",\"rev\":1}]"]}');
INSERT INTO events VALUES ('shop', 42, 1, 1798718438249, 'operator', 'operator', 'task.import', 10, '{"rev":1,"set":{"status":"todo","priority":0,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[9]},"times":{"created_at":1798718438246,"updated_at":1798718438246},"import":"beads","digests":{"title":"9a7f149f2add53471d1e9a1ad4628ec1c0905c5bd03a203c4632fb6548c4269a","body":"08d08279ede3f2924b4f1102177989921f8c9ddee9c5f2f653a43667e03a5efd","past":"15da44b5b7e92f828df8055c74254dbc18b95ca5193b141f9bab004f77673401"}}', '0f3270aea7ab2f5e588ae7a5a6d536f74275fe5abcd572fd5ef4e4a1c30e0b3c', '{"title":["a513a3e405c9d35dd038cb57","Gift wrap"],"body":["51f952962985fa42d6c53fad",""],"past":["18f7f390ada9fbd8ba19c683","[{\"action\":\"create\",\"at\":1798718438246,\"by\":\"unknown\",\"rev\":1}]"]}');
INSERT INTO events VALUES ('shop', 43, 1, 1798718438937, '7b2557ed9028dccb', 'claude-1', 'task.claim', 3, '{"rev":2,"set":{"status":"doing","assignee":"7b2557ed9028dccb","claimed_at":1798718438936,"minutes":45,"repository":"shop","touches":["src/cart.py"]},"from":"todo","holder":"claude-1"}', '1a6f5d75e4fc033719d34c1a65ad96be1a88f92b313bf2ffc4b4d10c02be8fa9', NULL);
INSERT INTO events VALUES ('shop', 44, 1, 1798718439084, '01d1f8c7178d2341', 'codex-1', 'task.claim', 8, '{"rev":2,"set":{"status":"doing","assignee":"01d1f8c7178d2341","claimed_at":1798718439084,"minutes":45,"repository":"shop","touches":["src/auth/**"],"exclusive":true},"from":"todo","holder":"codex-1"}', '6c7310fd16645c45ff3f2cb3ac59c86b5e5bdf25eb2c632906c68a22053d39a9', NULL);
INSERT INTO events VALUES ('shop', 45, 1, 1798718439430, '7b2557ed9028dccb', 'claude-1', 'agent.report', NULL, '{"digests":{"stage":"40d47fd179cbb9ab29cb1f7fda8a10403f142a9b37db60a8e193ae3eb0ea893b","note":"a4b27ae16be61b72bcf8525203752fce150e832fbdfe7df58a5832d0f000a81a"}}', '6b47f637b582be71b185a2653b6e96766da36b4cd9ea8b406f285355e384444d', '{"stage":["c0bfb7d960d726f0260123f5","testing"],"note":["eefe0d310ed3480c91367361","Nearly there"]}');
INSERT INTO events VALUES ('shop', 46, 1, 1798718439484, '7b2557ed9028dccb', 'claude-1', 'rotation.open', NULL, '{"id":"H-0001","host":"claude","claims":["T-0003"],"runs":[],"session":"claude:1bf00246-a642-4a2b-80a5-1e5fa07a477e","orchestrates":true,"digests":{"goal":"2fc4fe3b9870184734c972e62a2869e9069b09e7c109684bbd3c244ff84124b8","remaining":"8cfb2a7c77107b57bd6214917564cc7e67b238ba3d2ac122ee840c2f2a1c0928","step1":"ee495094f0e6a30eb5c41f5789af9e710ff4a329bea8b7499c0c225384661ea2"}}', 'c69fe3939047c9366d67f0756d2dd70fcde618f2bf78d4edafbb79a65712c65d', '{"goal":["1d9cb826ac2007103e68cb4f","Refunds"],"remaining":["5d61e0009e6edb2bd1555a74","The tests"],"step1":["e40565fc6805b4cdd526fe7a","Merge"]}');
INSERT INTO events VALUES ('shop', 47, 1, 1798718439529, '01d1f8c7178d2341', 'codex-1', 'task.release', 8, '{"rev":3,"set":{"status":"todo","assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false},"from":"doing","former":"codex-1","digests":{"why":"d60c444f657d615674b6e31ba158001db0b111f4e17bf472f6ef09ea19ab4dc8"}}', 'd4c0e468e55635ceedaf30ebb9a98fc83236b433277c4c9b0b51f491a4401232', '{"why":["f3ee30b4bb15ebeeff12dd88","the session ended"]}');
INSERT INTO events VALUES ('shop', 48, 1, 1798718439563, 'operator', 'operator', 'mail.send', NULL, '{"id":"m-hmd8gcra","thread":"m-hmd8gcra","to_project":"shop","to_actor":"757e2e093d4d7c74","kind":"message","to":"@builder","reply_to":null,"digests":{"body":"9665b7214627582ad6708a8d05d5615448713f7e97b7b6a262fc4385a9f5c56e"}}', 'cffa66da7278ea281763f5d38f3ea62be3df53562e5252c29e6e8bcebb540f60', '{"body":["010c6388530ea139c45a7b53","Mind the tax"]}');
INSERT INTO events VALUES ('shop', 49, 1, 1798718439587, '757e2e093d4d7c74', 'builder', 'mail.send', NULL, '{"id":"m-8afnt03z","thread":"m-hmd8gcra","to_project":"shop","to_actor":"operator","kind":"message","to":"@operator","reply_to":"m-hmd8gcra","digests":{"body":"b90947a65cc8ea34f763c2b26373028ea7f16575caef3f55aee497b4ce2ff660"}}', 'ab2ae674f46b3ec6ef3fbe02c71f62c6bbddb40a4ea58dc1d2a9b6d0cdf509ef', '{"body":["cf1cd5c7e83f0d7d7dc96909","I will"]}');
INSERT INTO events VALUES ('shop', 51, 1, 1798718439608, 'operator', 'operator', 'text.redact', NULL, '{"event":50}', '14a602156b5d2c359ca1e75cd2f2bb7c4fc79a7f3709dfb491ab7f2512ea8fb1', NULL);
INSERT INTO events VALUES ('shop', 50, 1, 1798718439599, 'operator', 'operator', 'mail.send', NULL, '{"id":"m-a99svyhp","thread":"m-a99svyhp","to_project":"shop","to_actor":"757e2e093d4d7c74","kind":"message","to":"@builder","reply_to":null,"digests":{"body":"01a40fdc87bab1484a211669261841b01ced8f4f0166b415780ea4e8cc8d032c"}}', '86e5284db7d688baccb5edcf6849303d5a3ffd5dac9be8e0d6a55d91dbaa147e', '51');
INSERT INTO events VALUES ('shop', 52, 1, 1798718439616, '757e2e093d4d7c74', 'builder', 'notice.post', NULL, '{"expires_at":1798747239616,"digests":{"notice":"eb7d06e9033f96d8f5c4ac018887bc397cc0f4dd28f329b283ba2e954c12331b"}}', '8cb8cdba9d3f30057e16959560c8b8120a307be0bbfe47153051656db547df84', '{"notice":["a7c9714eed220f89208cd0ba","Frozen on Friday"]}');
INSERT INTO events VALUES ('shop', 53, 1, 1798718439628, '757e2e093d4d7c74', 'builder', 'question.open', NULL, '{"num":1,"blocks":[4],"digests":{"question":"7261f37fa6f11a800894286f77730ea5f3956ad1d1ed0d2fca3812489c23f0eb","option0":"1f92ffd4f8d64ea4985e96e7512c89c463ac1a945226d08c0d05a37cc9c349ce","option1":"7626871e5cc028d0a1875bd669ee0707d50179cbdc437ce29722e78dc32514dc"}}', '126220476cc2501b4cb6a27ec289aa1e48b2c49205a92d5bb923cfad80d2b0a1', '{"question":["704eee8e35172d641767bcdb","Which bank?"],"option0":["c160805c9d933aa0574b109d","North"],"option1":["829a4c7c2d7efdbf3b8318ca","South"]}');
INSERT INTO events VALUES ('shop', 54, 1, 1798718439641, '757e2e093d4d7c74', 'builder', 'question.open', NULL, '{"num":2,"blocks":[],"digests":{"question":"ef0396fc1b89d820fecba07c63a8a62ea612071077a4fa73ffebfdc30cece087"}}', '74f4f4fd3df08c0fcc2edf25af290960e9ebdef37e98e75994bfaae04c611fcc', '{"question":["8a48c37526b9bae64c22f047","Which currency?"]}');
INSERT INTO events VALUES ('shop', 55, 1, 1798718439654, 'operator', 'operator', 'mail.send', NULL, '{"id":"m-gn12qa12","thread":"m-gn12qa12","to_project":"shop","to_actor":"757e2e093d4d7c74","kind":"answer","to":"@builder","reply_to":null,"digests":{"body":"b099a2fdc0fecd5e08f048241687f994b2560fc749badfe4494164d437d84099","subject":"e819f1edba5c60654e2470060571deaf0f916af2b9e138dd51702f455697ff76"}}', 'c26ea3960eb62bbd252fd14daac2eda2221f9cfa81348553005d7d0e01c8c769', '{"body":["37db06da91b8e3ad8ff8dd84","Euros"],"subject":["5a5957ba528b771b2a647ae0","Q-0002 answered: Which currency?"]}');
INSERT INTO events VALUES ('shop', 56, 1, 1798718439656, 'operator', 'operator', 'question.answered', NULL, '{"num":2,"reply":"m-gn12qa12","chosen":null}', '1c8c3c3eecba4b55a2625f0e84a3750c9c1b1bdeaedfd19d8ff48769cab9fdac', NULL);
INSERT INTO events VALUES ('shop', 57, 1, 1798718439664, '757e2e093d4d7c74', 'builder', 'effect.open', NULL, '{"num":1,"effect":"publish","digests":{"target":"21f92c4653df8c2e0eddd08f034ba95a24623906f44a5decd072e913741d637f"}}', 'a1e2d2da802b6f9df82029324a86164b69260fa10922769959d19e1cb284c373', '{"target":["dd07fd988b259e7919c00f01","the price list"]}');
INSERT INTO events VALUES ('shop', 58, 1, 1798718439671, 'operator', 'operator', 'mail.send', NULL, '{"id":"m-wjtv16b5","thread":"m-wjtv16b5","to_project":"shop","to_actor":"757e2e093d4d7c74","kind":"answer","to":"@builder","reply_to":null,"digests":{"body":"05e8bc61f68588246ae426530c1c76374e64ca45546968385f83831b0d3debb8","subject":"c83100b323e9bd71a750e663afa912d3e7e386f25d1743d1377e505a4e2f6563"}}', 'ec33b8951aaeb8a6e5dae11ac4e3e39f197814c053a5eba405925fe1ee329df3', '{"body":["12e31f4c773e3ecf8894979c","builder may publish the price list, once, until 2026-12-31T13:00:39.671Z. This message is not the grant: make the same request again, and go ahead only if that succeeds."],"subject":["9e42739c07cc9fc54cc82554","E-0001 approved"]}');
INSERT INTO events VALUES ('shop', 59, 1, 1798718439674, 'operator', 'operator', 'effect.approved', NULL, '{"num":1,"reply":"m-wjtv16b5","expires_at":1798722039671}', '9df3cefa4ee7c1dd105e2d57e8ee89a3c9efa8cb471184a30ebfec98c1cb241f', NULL);
INSERT INTO events VALUES ('shop', 60, 1, 1798718439680, 'operator', 'operator', 'access.denied', NULL, '{"host":"gemini"}', 'd7a77bbe71f9d0c4804e26a2c8478c7551313f2193ef540e01b82ad762c7d1d7', NULL);
INSERT INTO events VALUES ('blog', 1, 1, 1798718439797, 'operator', 'operator', 'project.create', NULL, '{}', 'aedcb39b6f576facef031aa55a5c6635e8f2728d42a63afd71189f95162edb4b', NULL);
INSERT INTO events VALUES ('blog', 2, 1, 1798718439804, 'operator', 'operator', 'project.clone', NULL, '{"repository":"blog"}', '28f11215f390c907f1e77ba234c88c32472b90bc626aa8e805c237a483feee42', NULL);
INSERT INTO events VALUES ('blog', 3, 1, 1798718439957, 'operator', 'operator', 'token.create', NULL, '{"id":"ana","owner":"ana","role":"agent"}', 'b690ea64b762d57fb8e77ba3e8e2c35e767f255f1525a3a2e7d863f4041ee34a', NULL);
INSERT INTO events VALUES ('blog', 4, 1, 1798718439991, 'c1535db19e8cb07f', 'ana', 'project.clone', NULL, '{"repository":"blog","token":"ana"}', 'fb02f67b1c840917a2620db7a4e5278ca90f75b83b2a41de13547a9b9ee9846f', NULL);
INSERT INTO events VALUES ('blog', 5, 1, 1798718440049, 'operator', 'operator', 'token.create', NULL, '{"id":"metrics","owner":"metrics","role":"agent"}', 'a51438e2fd50b0c309c9a7f9ef5ea8d05679a44cf50dc3f0c6ffdc537917ab1f', NULL);
INSERT INTO events VALUES ('blog', 6, 1, 1798718440068, 'operator', 'operator', 'token.revoke', NULL, '{"id":"metrics"}', '369f7f4470ec3bd731e17bb9acf40eeabe79abdd50601a9f91ec0c9141f6bb2f', NULL);
INSERT INTO events VALUES ('blog', 7, 1, 1798718440083, 'c1535db19e8cb07f', 'ana', 'task.create', 1, '{"rev":1,"set":{"status":"backlog","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"9584332566f468dbb4ecf7f0f0f2d4efc886a404d2af898d1eae348c05e7ecd2","body":"5c13ba4b04ce69f3f24ba7148c164866921d08b9f3f928febf0cf7c401929cce"},"token":"ana"}', '401ac29d08d3946273002310205db6c07e0286b38b1772d3b2b33f70dec53621', '{"title":["9dc322bfa388a5116859c8d3","Write about the checkout"],"body":["ebd757ef84008351d9572651",""]}');
INSERT INTO events VALUES ('blog', 8, 1, 1798718440111, 'c1535db19e8cb07f', 'ana', 'memory.write', NULL, '{"id":"ana:c455c3bf","token":"ana"}', '841d76ec9225395bc124d1253fc897075f1ad0228642332868574ed121f59648', NULL);
INSERT INTO events VALUES ('blog', 9, 1, 1798718440132, 'operator', 'operator', 'mail.send', NULL, '{"id":"m-9bqz0wp8","thread":"m-9bqz0wp8","to_project":"shop","to_actor":null,"kind":"request","to":"project:shop","reply_to":null,"digests":{"body":"392f0a7ef3e467cebd37d77f5d4f9c5525cfa3c57714cfc2918ff0d8a918c928"}}', '31cce56cc90bb8b769d13b3c8d5022f8677e226a20e823164693e9eae0371498', '{"body":["69cb88c19bef44c07ef775a5","Send us the prices"]}');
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
INSERT INTO results VALUES ('shop', 'operator', 'task_add', 'once', 'ca66271b2b859d36e1a05df11bd9b335635ae51ade8b89ff0e155a0c0835394a', '{"id": "T-0004", "title": "Announce it", "status": "todo", "assignee": null, "rev": 1, "priority": 1, "ready": false, "after": ["T-0003"], "blocked_by": ["T-0003"], "waits_for": [], "parent": null, "band": null, "labels": [], "source": null, "pr": null, "branch": null, "claim": null, "created": "2026-12-31T12:00:38.004Z", "updated": "2026-12-31T12:00:38.004Z"}', NULL);
INSERT INTO results VALUES ('blog', 'c1535db19e8cb07f', 'task_add', 'retry-131bf9924744ee2f10c5f178', '74550d3310d8f194ea8b6ab50861565d44bfb7d286dcde43fd2dacf392d0ee01', '{"id": "T-0001", "title": "Write about the checkout", "status": "backlog", "assignee": null, "rev": 1, "priority": 2, "ready": true, "after": [], "blocked_by": [], "waits_for": [], "parent": null, "band": null, "labels": [], "source": null, "pr": null, "branch": null, "claim": null, "created": "2026-12-31T12:00:40.083Z", "updated": "2026-12-31T12:00:40.083Z"}', 1798804840092);
INSERT INTO results VALUES ('blog', 'c1535db19e8cb07f', 'memory_write', 'retry-e9b927f790295123520a2991', '69ba522975df082b3d2314d422b7deb57c6af6a38ac5ee16d0cab5c36c3c55ca', '"ana:c455c3bf"', 1798804840111);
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
INSERT INTO actors VALUES ('6d79506f2d1c12be', 'run-1', 'run-1', 1, 'run:', NULL, 1, 1798718436794, 'gone', 7250988, 1, NULL, NULL, NULL, '', NULL);
INSERT INTO actors VALUES ('1a3000907dd6544b', 'run-2', 'run-2', 1, 'run:', NULL, 1, 1798718437763, 'gone', 7251957, 1, NULL, NULL, NULL, '', NULL);
INSERT INTO actors VALUES ('757e2e093d4d7c74', 'builder', 'builder', 0, NULL, NULL, 0, 1798718438185, 'gone', 7252379, 0, NULL, NULL, NULL, '', NULL);
INSERT INTO actors VALUES ('7b2557ed9028dccb', 'claude-1', 'claude-1', 1, 'claude:1bf00246-a642-4a2b-80a5-1e5fa07a477e', 'gone|18991|gone+725245', 0, 1798718438857, 'gone', 7253051, 0, 'orchestrator', '/tmp/treadle-release/test_fill_postgresql_0/1bf00246-a642-4a2b-80a5-1e5fa07a477e.jsonl', NULL, '', NULL);
INSERT INTO actors VALUES ('01d1f8c7178d2341', 'codex-1', 'codex-1', 1, 'codex:a3953b13-17c5-4b55-908f-504efecc2a08', NULL, 0, 1798718439010, 'gone', 7253204, 1, NULL, NULL, NULL, '', NULL);
INSERT INTO actors VALUES ('operator', 'operator', 'operator', 0, NULL, NULL, 0, 1798718439558, 'gone', 7253752, 0, NULL, NULL, NULL, '', NULL);
INSERT INTO actors VALUES ('c1535db19e8cb07f', 'ana', 'ana', 0, NULL, NULL, 0, 1798718440003, '', 7254197, 0, NULL, NULL, NULL, 'ana', NULL);
INSERT INTO actors VALUES ('ceaa3eeca746c861', 'metrics', 'metrics', 0, NULL, NULL, 0, 1798718440047, 'gone', 7254241, 0, NULL, NULL, NULL, 'metrics', NULL);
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
INSERT INTO sessions VALUES ('claude:1bf00246-a642-4a2b-80a5-1e5fa07a477e', '7b2557ed9028dccb');
INSERT INTO sessions VALUES ('codex:a3953b13-17c5-4b55-908f-504efecc2a08', '01d1f8c7178d2341');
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
INSERT INTO presence VALUES ('shop', '757e2e093d4d7c74', '/tmp/treadle-release/test_fill_postgresql_0/shop', 'main', 1798718438187, NULL, NULL, 0);
INSERT INTO presence VALUES ('shop', '01d1f8c7178d2341', '/tmp/treadle-release/test_fill_postgresql_0/side', 'side', 1798718439012, NULL, NULL, 1798718439012);
INSERT INTO presence VALUES ('shop', '7b2557ed9028dccb', '/tmp/treadle-release/test_fill_postgresql_0/shop', 'main', 1798718438860, 45, NULL, 1798718438860);
INSERT INTO presence VALUES ('blog', 'c1535db19e8cb07f', NULL, NULL, 1798718440079, NULL, NULL, 0);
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
INSERT INTO tasks VALUES ('shop', 1, 4, 1798718434090, 1798718437436, 'done', 2, NULL, NULL, NULL, 'treadle/R-0001-count-to-one', NULL, NULL, NULL, NULL, '[]', 0, 'Count to one', '', NULL, 'done  -1:');
INSERT INTO tasks VALUES ('shop', 2, 3, 1798718437521, 1798718437927, 'todo', 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Count to two', '', NULL, 'todo  -1:');
INSERT INTO tasks VALUES ('shop', 6, 2, 1798718438024, 1798718438033, 'dropped', 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Take cheques', '', NULL, 'dropped  -1:');
INSERT INTO tasks VALUES ('shop', 7, 1, 1798718438044, 1798718438044, 'todo', 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Passkeys', 'Sign in without a password', 'now', 'todo  -1: (deliverables)');
INSERT INTO tasks VALUES ('shop', 5, 3, 1798718438014, 1798718438216, 'doing', 2, 3, NULL, NULL, NULL, '757e2e093d4d7c74', 1798718438198, NULL, 'shop', '["src/**"]', 0, 'Round the tax', '', NULL, 'doing 757e2e093d4d7c74 -1:');
INSERT INTO tasks VALUES ('shop', 9, 1, 1798718438246, 1798718438246, 'todo', 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Gift cards', '', NULL, 'todo  -1:');
INSERT INTO tasks VALUES ('shop', 10, 1, 1798718438246, 1798718438246, 'todo', 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Gift wrap', '', NULL, 'todo  -1: todo');
INSERT INTO tasks VALUES ('shop', 3, 2, 1798718437987, 1798718438937, 'doing', 2, NULL, NULL, NULL, NULL, '7b2557ed9028dccb', 1798718438936, 45, 'shop', '["src/cart.py"]', 0, 'Repair the checkout', 'Zoë''s café 🙂

    indented', NULL, 'doing 7b2557ed9028dccb 45:');
INSERT INTO tasks VALUES ('shop', 8, 3, 1798718438166, 1798718439529, 'todo', 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Tidy the login', '', NULL, 'todo  -1:');
INSERT INTO tasks VALUES ('shop', 4, 1, 1798718438004, 1798718438004, 'todo', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Announce it', '', NULL, 'todo  -1: (answer) doing');
INSERT INTO tasks VALUES ('blog', 1, 1, 1798718440083, 1798718440083, 'backlog', 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Write about the checkout', '', NULL, 'backlog  -1:');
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
INSERT INTO alerts VALUES ('757e2e093d4d7c74', 'shop', 43, 3, 'paths', 0);
INSERT INTO alerts VALUES ('757e2e093d4d7c74', 'shop', 47, 8, 'released', 0);
CREATE INDEX alerts_by_task ON alerts (project, task);
CREATE TABLE parked (
    actor TEXT NOT NULL,
    project TEXT NOT NULL,
    task BIGINT NOT NULL,
    claim TEXT NOT NULL,
    PRIMARY KEY (actor, project, task)
);
INSERT INTO parked VALUES ('01d1f8c7178d2341', 'shop', 8, '{"status": "doing", "minutes": 45, "repository": "shop", "touches": ["src/auth/**"], "exclusive": true, "left_in": "todo"}');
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
INSERT INTO footprints VALUES ('shop', 'shop', 'src/cart.py', '/tmp/treadle-release/test_fill_postgresql_0/shop', '7b2557ed9028dccb', 1798718439184, '7d0899124bb571242709ac18a44856eb9973f26d');
INSERT INTO footprints VALUES ('shop', 'shop', 'src/cart.py', '/tmp/treadle-release/test_fill_postgresql_0/side', '01d1f8c7178d2341', 1798718439289, '7d0899124bb571242709ac18a44856eb9973f26d');
CREATE TABLE said (
    session TEXT NOT NULL,
    topic TEXT NOT NULL,
    at BIGINT NOT NULL,
    PRIMARY KEY (session, topic)
);
INSERT INTO said VALUES ('claude:1bf00246-a642-4a2b-80a5-1e5fa07a477e', 'briefing', 1798718438881);
INSERT INTO said VALUES ('codex:a3953b13-17c5-4b55-908f-504efecc2a08', 'briefing', 1798718439032);
INSERT INTO said VALUES ('claude:1bf00246-a642-4a2b-80a5-1e5fa07a477e', 'claim shop 5 1798718438198', 1798718439146);
INSERT INTO said VALUES ('codex:a3953b13-17c5-4b55-908f-504efecc2a08', 'edits 7b2557ed9028dccb 1798718439184 src/cart.py', 1798718439250);
INSERT INTO said VALUES ('codex:a3953b13-17c5-4b55-908f-504efecc2a08', 'claim shop 3 1798718438936', 1798718439251);
INSERT INTO said VALUES ('codex:a3953b13-17c5-4b55-908f-504efecc2a08', 'claim shop 5 1798718438198', 1798718439251);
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
INSERT INTO messages VALUES ('blog', 9, 'm-9bqz0wp8', 'm-9bqz0wp8', 0, 1798718440132, 'operator', 'shop', NULL, 1799323240131);
INSERT INTO messages VALUES ('shop', 48, 'm-hmd8gcra', 'm-hmd8gcra', 0, 1798718439563, 'operator', 'shop', '757e2e093d4d7c74', 0);
INSERT INTO messages VALUES ('shop', 49, 'm-8afnt03z', 'm-hmd8gcra', 1, 1798718439587, '757e2e093d4d7c74', 'shop', 'operator', 0);
INSERT INTO messages VALUES ('shop', 50, 'm-a99svyhp', 'm-a99svyhp', 0, 1798718439599, 'operator', 'shop', '757e2e093d4d7c74', 0);
INSERT INTO messages VALUES ('shop', 55, 'm-gn12qa12', 'm-gn12qa12', 0, 1798718439654, 'operator', 'shop', '757e2e093d4d7c74', 0);
INSERT INTO messages VALUES ('shop', 58, 'm-wjtv16b5', 'm-wjtv16b5', 0, 1798718439671, 'operator', 'shop', '757e2e093d4d7c74', 0);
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
INSERT INTO mailboxes VALUES ('blog', 'c1535db19e8cb07f', 0, 0, 0, 1, NULL, 0);
INSERT INTO mailboxes VALUES ('shop', '01d1f8c7178d2341', 0, 0, 0, 0, NULL, 0);
INSERT INTO mailboxes VALUES ('shop', '757e2e093d4d7c74', 5, 5, 0, 1, NULL, 0);
INSERT INTO mailboxes VALUES ('shop', '7b2557ed9028dccb', 1, 1, 0, 1, NULL, 0);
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
INSERT INTO deliveries VALUES ('shop', '757e2e093d4d7c74', 1, 'm-hmd8gcra', 0, 0);
INSERT INTO deliveries VALUES ('shop', '757e2e093d4d7c74', 2, 'm-a99svyhp', 0, 0);
INSERT INTO deliveries VALUES ('shop', '757e2e093d4d7c74', 3, 'm-gn12qa12', 0, 0);
INSERT INTO deliveries VALUES ('shop', '757e2e093d4d7c74', 4, 'm-wjtv16b5', 0, 0);
INSERT INTO deliveries VALUES ('shop', '757e2e093d4d7c74', 5, 'm-9bqz0wp8', 0, 0);
INSERT INTO deliveries VALUES ('shop', '7b2557ed9028dccb', 1, 'm-9bqz0wp8', 0, 0);
INSERT INTO deliveries VALUES ('shop', 'operator', 1, 'm-8afnt03z', 0, 0);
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
INSERT INTO requests VALUES ('m-9bqz0wp8', 'blog', 'shop', 'open', 1799323240131, NULL, NULL);
CREATE INDEX requests_open ON requests (project, deadline) WHERE state = 'open';
CREATE INDEX requests_by_task ON requests (to_project, task) WHERE task IS NOT NULL;
CREATE INDEX presence_by_actor ON presence (actor, project);
CREATE TABLE notices (
    project TEXT NOT NULL,
    seq BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    PRIMARY KEY (project, seq)
);
INSERT INTO notices VALUES ('shop', 52, 1798747239616);
CREATE INDEX notices_by_expiry ON notices (project, expires_at);
CREATE TABLE watchers (
    project TEXT NOT NULL,
    task BIGINT NOT NULL,
    actor TEXT NOT NULL,
    because BIGINT NOT NULL, 
    PRIMARY KEY (project, task, actor, because)
);
INSERT INTO watchers VALUES ('shop', 3, '757e2e093d4d7c74', 5);
INSERT INTO watchers VALUES ('shop', 5, '7b2557ed9028dccb', 3);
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
INSERT INTO petitions VALUES ('shop', 'question', 1, 53, '757e2e093d4d7c74', 'open', NULL, NULL, NULL);
INSERT INTO petitions VALUES ('shop', 'question', 2, 54, '757e2e093d4d7c74', 'answered', 'm-gn12qa12', NULL, NULL);
INSERT INTO petitions VALUES ('shop', 'effect', 1, 57, '757e2e093d4d7c74', 'approved', 'm-wjtv16b5', NULL, 1798722039671);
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
INSERT INTO workplaces VALUES ('shop', '/tmp/treadle-release/test_fill_postgresql_0/side', '01d1f8c7178d2341');
CREATE TABLE radar_pairs (
    project TEXT NOT NULL,
    worktree TEXT NOT NULL,
    other TEXT NOT NULL,
    finding TEXT NOT NULL,
    found_at BIGINT NOT NULL,
    tried_at BIGINT NOT NULL,
    PRIMARY KEY (project, worktree, other)
);
INSERT INTO radar_pairs VALUES ('shop', '/tmp/treadle-release/test_fill_postgresql_0/shop', '/tmp/treadle-release/test_fill_postgresql_0/side', '{"paths": ["src/cart.py"], "conflicts": ["src/cart.py"], "unchecked": {}, "state": "6a2efb6a15a0dab7bb9678086a9468f17384b24e0f3db31fd2b721ceaacf9655", "read": ["src/cart.py"]}', 1798718439336, 1798718439336);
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
INSERT INTO conflicts VALUES ('shop', '/tmp/treadle-release/test_fill_postgresql_0/shop', '/tmp/treadle-release/test_fill_postgresql_0/side', '7b2557ed9028dccb', '{"codex-1": ["src/cart.py"]}', '[]');
INSERT INTO conflicts VALUES ('shop', '/tmp/treadle-release/test_fill_postgresql_0/side', '/tmp/treadle-release/test_fill_postgresql_0/shop', '01d1f8c7178d2341', '{"claude-1": ["src/cart.py"]}', '[]');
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
INSERT INTO runs VALUES ('shop', 1, 1, 'shop', '/tmp/treadle-release/test_fill_postgresql_0/shop/.git', 'operator', '{"task":1,"title":"Count to one","body":"","context":"","lane":{"command":["sh","-c",". /tmp/treadle-release/test_fill_postgresql_0/scripts/library; cat > \"$SHOP/$TREADLE_RUN.$TREADLE_ROUND.$TREADLE_ROLE\"; . \"$SHOP/$TREADLE_TASK\""],"name":"script"},"reviewers":[{"command":["sh","-c",". /tmp/treadle-release/test_fill_postgresql_0/scripts/library; cat > \"$SHOP/$TREADLE_RUN.$TREADLE_ROUND.$TREADLE_ROLE\"; . \"$SHOP/review\""],"name":"judge"}],"bench":{"checks":{"test":"! git grep --line-number BROKEN -- ''*.txt''"},"setup":null,"copy":[],"env":[],"deadline":3600000},"target":"main","deliver":"local","merge":"auto","rounds":1,"review_bytes":200000,"jobs":4,"attempts":2,"base":"4abbfbc6379c43ec11e46fc31971a46d14675404","head":"4abbfbc6379c43ec11e46fc31971a46d14675404","tree":"dcf696fea7e03c09f25e956024e009962c234879","branch":null,"pr":null,"touches":[],"exclusive":false,"read_only":false,"gates_only":false,"needs_plan":false,"shared":false}', 'e5e1972b4d277e33017f9a0b0ee67da6735c0d11d163e5574db43d04fca73fa1', 1798718436231, 1798718437446, 1798718436247, 1798718437432, '6d79506f2d1c12be', 'merged', NULL, 'It is in main as 7d0899124b.', NULL, 3, NULL, 22759, 'treadle/R-0001-count-to-one', '4abbfbc6379c43ec11e46fc31971a46d14675404', 'af1384c102250a27d8348162dbd7ea8f757ed377', NULL, 'dcf696fea7e03c09f25e956024e009962c234879', 1, 1, NULL, 1798718437354, 0, '7d0899124bb571242709ac18a44856eb9973f26d', '7d0899124bb571242709ac18a44856eb9973f26d', NULL, 'home:49f07902', '49f07902', NULL, 0);
INSERT INTO runs VALUES ('shop', 2, 2, 'shop', '/tmp/treadle-release/test_fill_postgresql_0/shop/.git', 'operator', '{"task":2,"title":"Count to two","body":"","context":"","lane":{"command":["sh","-c",". /tmp/treadle-release/test_fill_postgresql_0/scripts/library; cat > \"$SHOP/$TREADLE_RUN.$TREADLE_ROUND.$TREADLE_ROLE\"; . \"$SHOP/spent\""],"name":"spent"},"reviewers":[{"command":["sh","-c",". /tmp/treadle-release/test_fill_postgresql_0/scripts/library; cat > \"$SHOP/$TREADLE_RUN.$TREADLE_ROUND.$TREADLE_ROLE\"; . \"$SHOP/review\""],"name":"judge"}],"bench":{"checks":{"test":"! git grep --line-number BROKEN -- ''*.txt''"},"setup":null,"copy":[],"env":[],"deadline":3600000},"target":"main","deliver":"local","merge":"auto","rounds":1,"review_bytes":200000,"jobs":4,"attempts":2,"base":"7d0899124bb571242709ac18a44856eb9973f26d","head":"7d0899124bb571242709ac18a44856eb9973f26d","tree":"8fe5be45e62384009a2c4561892704d2cc49d156","branch":null,"pr":null,"touches":[],"exclusive":false,"read_only":false,"gates_only":false,"needs_plan":false,"shared":false}', 'bc49e8e3c8f935b8b0854f09de392fdc22d721684c60bb7913a41cc02d30417c', 1798718437607, 1798718437936, 1798718437621, 1798718437923, '1a3000907dd6544b', 'failed', 'agent_error', 'spent is out of quota, and now paused.', NULL, 3, NULL, 29082, 'treadle/R-0002-count-to-two', '7d0899124bb571242709ac18a44856eb9973f26d', '7d0899124bb571242709ac18a44856eb9973f26d', NULL, '8fe5be45e62384009a2c4561892704d2cc49d156', 1, 1, NULL, NULL, 0, NULL, NULL, NULL, 'home:49f07902', '49f07902', NULL, 0);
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
INSERT INTO verdicts VALUES ('shop', 'af1384c102250a27d8348162dbd7ea8f757ed377', '8ce783008f9a534527e469f524a7be46', 11);
INSERT INTO verdicts VALUES ('shop', 'af1384c102250a27d8348162dbd7ea8f757ed377', 'e82fa09b52a0890e799090dca469c330', 12);
INSERT INTO verdicts VALUES ('shop', 'af1384c102250a27d8348162dbd7ea8f757ed377', 'bb53b392ce9dd5e1176d1768139dcea0', 13);
INSERT INTO verdicts VALUES ('shop', '8fe5be45e62384009a2c4561892704d2cc49d156', 'bb53b392ce9dd5e1176d1768139dcea0', 13);
INSERT INTO verdicts VALUES ('shop', 'af1384c102250a27d8348162dbd7ea8f757ed377', '3b0af14846e49bd32d1f3fd61885992d', 14);
INSERT INTO verdicts VALUES ('shop', 'af1384c102250a27d8348162dbd7ea8f757ed377', '9985fe0838640f17312c6c0406a1bdac', 16);
INSERT INTO verdicts VALUES ('shop', '8fe5be45e62384009a2c4561892704d2cc49d156', '9985fe0838640f17312c6c0406a1bdac', 16);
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
INSERT INTO launches VALUES ('shop', 1, 1, 1798718436932, 'script', 'write', NULL, NULL, NULL, NULL, 41);
INSERT INTO launches VALUES ('shop', 1, 2, 1798718437266, 'judge', 'review', NULL, NULL, NULL, NULL, 31);
INSERT INTO launches VALUES ('shop', 2, 1, 1798718437857, 'spent', 'write', NULL, NULL, NULL, NULL, 41);
CREATE TABLE paused_lanes (
    project TEXT NOT NULL,
    lane TEXT NOT NULL,
    resumes_at BIGINT NOT NULL,
    PRIMARY KEY (project, lane)
);
INSERT INTO paused_lanes VALUES ('shop', 'spent', 1798720237905);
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
INSERT INTO rotations VALUES ('shop', 1, 46, '7b2557ed9028dccb', 'claude:1bf00246-a642-4a2b-80a5-1e5fa07a477e', 'waiting', '7158f511bc9b2f3fa9ca9e7d', '/tmp/treadle-release/test_fill_postgresql_0/shop');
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
INSERT INTO tokens VALUES ('f84867a75afcc421ff4282507205bf13a0fdcfdb4b51754173fbd06553fbec9c', 'ana', 'ana', 'agent', '["blog"]', 1798718439956, NULL);
INSERT INTO tokens VALUES ('9fa6d09f0bc71b1ca1262a7249b330ce35e197286e4ade3a3576350a2c3a080e', 'metrics', 'metrics', 'agent', '["blog"]', 1798718440048, 1798718440067);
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
INSERT INTO memory_files VALUES ('blog', 'ana-note-posts-have-500-words-4da2.md', 1798718440109, 200, '---
id: "c455c3bf"
agent: "ana"
platform: "cli"
timestamp: "2026-12-31T12:00:40Z"
type: "note"
tier: "hot"
summary: "Posts have 500 words"
project_id: "blog"
session_id: "sess-623cc6dd"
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
INSERT INTO run_logs VALUES ('shop', 1, '[12:00:36] round 1 of 1: script is working
[12:00:37] committed af1384c102: 1 file changed
[12:00:37] checking test
$ ! git grep --line-number BROKEN -- ''*.txt''
[12:00:37] judge is reviewing
{"verdict": "pass", "findings": []}
[12:00:37] merged: It is in main as 7d0899124b.
', 275, 275);
INSERT INTO run_logs VALUES ('shop', 2, '[12:00:37] round 1 of 1: spent is working
[12:00:37] failed (agent_error): spent is out of quota, and now paused.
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
INSERT INTO run_diffs VALUES ('shop', 1, '4abbfbc6379c43ec11e46fc31971a46d14675404', 'af1384c102250a27d8348162dbd7ea8f757ed377', '["one.txt"]', ' one.txt | 1 +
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
INSERT INTO homes VALUES ('shop', '49f07902');
INSERT INTO homes VALUES ('blog', '49f07902');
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
INSERT INTO piles VALUES ('shop', 'doing 757e2e093d4d7c74 -1:', 'doing', '757e2e093d4d7c74', NULL, 1);
INSERT INTO piles VALUES ('shop', 'doing 7b2557ed9028dccb 45:', 'doing', '7b2557ed9028dccb', 45, 1);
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
