PRAGMA journal_mode = WAL;
BEGIN;
CREATE TABLE store (
    id TEXT NOT NULL,
    version INTEGER NOT NULL
);
INSERT INTO store VALUES ('eea91efa4879175e', 10);
CREATE TABLE projects (
    id TEXT PRIMARY KEY,
    number INTEGER NOT NULL UNIQUE,
    repository TEXT NOT NULL, 
    workflow TEXT, 
    workflow_from TEXT, 
    head_seq BIGINT NOT NULL DEFAULT 0,
    head_hash TEXT NOT NULL DEFAULT '',
    memory_version BIGINT, 
    moved_to TEXT, 
    mover TEXT 
);
INSERT INTO projects VALUES ('shop', 1, 'shop', '{"name": "custom", "initial": "todo", "statuses": [{"id": "todo", "label": "todo"}, {"id": "doing", "label": "Being done", "active": true}, {"id": "review", "label": "review"}, {"id": "done", "label": "done", "terminal": true}, {"id": "dropped", "label": "dropped", "terminal": true, "failure": true}], "transitions": {"todo": ["doing", "dropped"], "doing": ["todo", "review", "done"], "review": ["doing", "done"], "done": [], "dropped": []}, "on_claim": "doing", "on_release": "todo", "on_done": "review", "on_merge": "done"}', '/tmp/treadle-release/test_fill_postgresql_0/shop/.git', 65, 'b0a93b5372ed6c9ca0aa0faf64598fda5a06ed828ff05a833801a29dec2d0b63', NULL, NULL, NULL);
INSERT INTO projects VALUES ('blog', 2, 'blog', NULL, NULL, 10, '3a5a4fde2eb00359cbe92adef0822257d0c9aae9f99e3ffca582a7641eebbdb4', 1799042384864, NULL, NULL);
CREATE TABLE clones (
    common TEXT PRIMARY KEY,
    project TEXT NOT NULL,
    repository TEXT NOT NULL,
    main TEXT NOT NULL,
    origin TEXT,
    config_text TEXT,
    config TEXT NOT NULL, 
    workflow_text TEXT,
    access TEXT 
);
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
sandbox_write = ["/tmp/treadle-release/test_fill_postgresql_0/scripts"]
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
INSERT INTO clones VALUES ('@ana.866a1a81:/tmp/treadle-release/test_fill_postgresql_0/ana/shop/.git', 'blog', 'blog', '@ana.866a1a81:/tmp/treadle-release/test_fill_postgresql_0/ana/shop', '/tmp/treadle-release/test_fill_postgresql_0/origin.git', NULL, '{}', NULL, NULL);
CREATE INDEX clones_by_origin ON clones (origin);
CREATE TABLE homes (
    project TEXT NOT NULL,
    machine TEXT NOT NULL,
    PRIMARY KEY (project, machine)
);
INSERT INTO homes VALUES ('shop', '899a00d5');
INSERT INTO homes VALUES ('blog', '899a00d5');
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
INSERT INTO events VALUES ('shop', 1, 1, 1799042379583, 'operator', 'operator', 'project.create', NULL, '{}', '7e8fda36d65d94865fa7db8cd59557733c28ee7b52335fb32d61df23144f3cb4', NULL);
INSERT INTO events VALUES ('shop', 2, 1, 1799042379604, 'operator', 'operator', 'project.clone', NULL, '{"repository":"shop"}', '7c0b6999f9ad735eff07cad51d3bddcd13e878d28e656f2751fe121f9715246f', NULL);
INSERT INTO events VALUES ('shop', 3, 1, 1799042379661, 'operator', 'operator', 'project.workflow', NULL, '{"digests":{"definition":"772c4ee4ed2eb96ee77d0077a503b92a7bf013363e841d6ff4a85817597a31c9"}}', '8b00f5c017748197051179cfcf766e04acd940bc212ff09ab917db116b7037bf', '{"definition":["f0d37226c9015dfcb6721140","{\"name\": \"custom\", \"initial\": \"todo\", \"statuses\": [{\"id\": \"todo\", \"label\": \"todo\"}, {\"id\": \"doing\", \"label\": \"Being done\", \"active\": true}, {\"id\": \"review\", \"label\": \"review\"}, {\"id\": \"done\", \"label\": \"done\", \"terminal\": true}, {\"id\": \"dropped\", \"label\": \"dropped\", \"terminal\": true, \"failure\": true}], \"transitions\": {\"todo\": [\"doing\", \"dropped\"], \"doing\": [\"todo\", \"review\", \"done\"], \"review\": [\"doing\", \"done\"], \"done\": [], \"dropped\": []}, \"on_claim\": \"doing\", \"on_release\": \"todo\", \"on_done\": \"review\", \"on_merge\": \"done\"}"]}');
INSERT INTO events VALUES ('shop', 4, 1, 1799042379662, 'operator', 'operator', 'task.create', 1, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"criteria":[],"checks":[],"hidden_checks":[],"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"ba4b887ebade8a5a1a6255145048a0b1ea001da6b5ee178a89b4fef0fb45441b","body":"0176b30e8fcb3713ce02db9b16a15db52384fe4238eb460dd3865d4a5e51df0c"}}', 'ee1633322771dfde516d8b416165d4ab83ccf802a0ba5e31caeada6db44f7d8d', '{"title":["2ffd69e1290408a44ab4d066","Count to one"],"body":["a372b159b9b81536d5677289",""]}');
INSERT INTO events VALUES ('shop', 5, 1, 1799042381001, 'operator', 'operator', 'run.stage', NULL, '{"run":1,"task":1,"digest":"17cbd683ce790bb7ef80389461985074b5fe53b6bd5b50ad8f674b728d695f8b"}', '5efe590b41acb846a508246e83c73c347531bafad3b564b951316961d6045b51', NULL);
INSERT INTO events VALUES ('shop', 6, 1, 1799042381008, 'operator', 'operator', 'run.fire', NULL, '{"run":1,"digest":"17cbd683ce790bb7ef80389461985074b5fe53b6bd5b50ad8f674b728d695f8b"}', '1dcee14b8c06d9fc049d37a8ac93f439e71e8e6efe0434c952c3c2c5c7e0d223', NULL);
INSERT INTO events VALUES ('shop', 7, 1, 1799042381019, 'operator', 'operator', 'task.claim', 1, '{"rev":2,"set":{"status":"doing","assignee":"6b0fe24b65d42f35","claimed_at":1799042381019},"from":"todo","holder":"run-1"}', 'd74c22c699d41a6c4a9293def6cdecfcf76a804fda2a80ad78e2b995064ca0dc', NULL);
INSERT INTO events VALUES ('shop', 8, 1, 1799042381478, '6b0fe24b65d42f35', 'run-1', 'run.launch', NULL, '{"run":1,"lane":"script","role":"write","epoch":2,"excuse":null,"ended":"exit","status":0}', '17f0e0fe648c435d6941c83d8c2c018bb6694bf3a14a34245581917d2ded5984', NULL);
INSERT INTO events VALUES ('shop', 9, 1, 1799042381484, '6b0fe24b65d42f35', 'run-1', 'run.report', NULL, '{"run":1,"round":1,"digests":{"report":"819de26e9f033c0e4ecd63dbb78a00b0aeb0bc34abac20a7bbf7f8e1d34a3a8c"}}', 'f974f5e37f456f1fc3d0216caf7227176633a14862f0bdc06517e3b65172b5a8', '{"report":["3e3ac0572ab1a5cfa9d8ca9a",""]}');
INSERT INTO events VALUES ('shop', 10, 1, 1799042381579, '6b0fe24b65d42f35', 'run-1', 'run.commit', NULL, '{"run":1,"commit":"aa6fe09836cb3a9ff1f7223889987bc579b77eca"}', '948202fe0e7e7ecd4d227eb77bcdd6676a5533f8aeefadf0f6e27386b4805c71', NULL);
INSERT INTO events VALUES ('shop', 11, 1, 1799042381688, '6b0fe24b65d42f35', 'run-1', 'gate.verdict', NULL, '{"run":1,"round":1,"gate":"credentials","commit":"aa6fe09836cb3a9ff1f7223889987bc579b77eca","outcome":"pass"}', 'fb5791982fe11e59064ceed42cbdf96b5b45a334cea4f4c3f5a7d7b5a1e3a94c', NULL);
INSERT INTO events VALUES ('shop', 12, 1, 1799042381711, '6b0fe24b65d42f35', 'run-1', 'gate.verdict', NULL, '{"run":1,"round":1,"gate":"diff","commit":"aa6fe09836cb3a9ff1f7223889987bc579b77eca","outcome":"pass"}', 'bf5025aeaebc0ddb446789c1d821b51734ac04cd90735b5640725eda03eaaceb', NULL);
INSERT INTO events VALUES ('shop', 13, 1, 1799042381771, '6b0fe24b65d42f35', 'run-1', 'gate.verdict', NULL, '{"run":1,"round":1,"gate":"check:test","commit":"aa6fe09836cb3a9ff1f7223889987bc579b77eca","outcome":"pass","tree":"babf99f2c02afb58bcb182578d4c04b9c9c777a2","sandbox":null}', '827c511d9a8eb4d49e2bf7183dc987286e50dd07ec509e20865974417fc87369', NULL);
INSERT INTO events VALUES ('shop', 14, 1, 1799042381817, '6b0fe24b65d42f35', 'run-1', 'gate.verdict', NULL, '{"run":1,"round":1,"gate":"settings","commit":"aa6fe09836cb3a9ff1f7223889987bc579b77eca","outcome":"pass"}', 'f9bd6f99b8cfd01c923d18c79a216acbaaf530a3b154814517f98c395f527d01', NULL);
INSERT INTO events VALUES ('shop', 15, 1, 1799042381837, '6b0fe24b65d42f35', 'run-1', 'run.evidence', NULL, '{"run":1,"commit":"aa6fe09836cb3a9ff1f7223889987bc579b77eca","base":"89e972038c23318d26514d0e08ed71485dc48d8b","added":null,"removed":null,"skipped":null,"failing_on_base":null,"is_untested":false,"check_runs":0,"base_runs":0,"findings":[],"digests":{"summary":"66dfefa15882dfa7d71738a508639835e50678e9a96a89ce40210c30d9cdeec4"}}', 'b2069b23c9fc4989e124db11bf279fc3e7661c3d20eef1b9345d1883ee2c53f0', '{"summary":["3c998f5d0cc26f4638eb38f7","The check test gave no report of its tests; no test file changed."]}');
INSERT INTO events VALUES ('shop', 16, 1, 1799042381912, '6b0fe24b65d42f35', 'run-1', 'run.launch', NULL, '{"run":1,"lane":"judge","role":"review","epoch":2,"excuse":null,"ended":"exit","status":0}', 'a676e02c1e28eef0179ac6c529e416564d17de124f43481d721ba287e090cfce', NULL);
INSERT INTO events VALUES ('shop', 17, 1, 1799042381932, '6b0fe24b65d42f35', 'run-1', 'gate.verdict', NULL, '{"run":1,"round":1,"gate":"review:judge","commit":"aa6fe09836cb3a9ff1f7223889987bc579b77eca","outcome":"pass","tree":"babf99f2c02afb58bcb182578d4c04b9c9c777a2"}', 'b9c1fec753d1f28a01a8344a19663ee8a34bb2f418905ba0c7ecc0101c0899cb', NULL);
INSERT INTO events VALUES ('shop', 18, 1, 1799042381965, '6b0fe24b65d42f35', 'run-1', 'run.pass', NULL, '{"run":1,"commit":"aa6fe09836cb3a9ff1f7223889987bc579b77eca","files":1,"added":1,"removed":0}', '4566719c0dcaac426e57c37343ca152449a05e4c9b6106361e3ea088258504fc', NULL);
INSERT INTO events VALUES ('shop', 19, 1, 1799042381967, '6b0fe24b65d42f35', 'run-1', 'task.move', 1, '{"rev":3,"set":{"status":"review"},"from":"doing"}', '09dbe76bc284e76a3f938304fcaf88530fa23d90165406fc2b23244e5b77df56', NULL);
INSERT INTO events VALUES ('shop', 20, 1, 1799042382045, '6b0fe24b65d42f35', 'run-1', 'run.receipt', NULL, '{"run":1,"task":1,"digest":"17cbd683ce790bb7ef80389461985074b5fe53b6bd5b50ad8f674b728d695f8b","state":"merged","reason":null,"base":"89e972038c23318d26514d0e08ed71485dc48d8b","head":"aa6fe09836cb3a9ff1f7223889987bc579b77eca","merged":"543ef2475bd679801210a1a109bdc90f065d5dfe","pr":null,"round":1,"files":1,"added":1,"removed":0,"evidence":{"added":null,"removed":null,"skipped":null,"failing_on_base":null,"is_untested":false,"check_runs":0,"base_runs":0},"seconds":1,"input_tokens":null,"output_tokens":null,"cost_usd":null,"digests":{"detail":"a1d6a8c96dee6dabe70697a4010edccd216ebd8716ef5a1ef41d5ce9f717dc05","evidence":"14bc529cc98fb34ec37bcfdf76dad5c7f30d15b602f458d51054e6e5e89866e7"}}', '5b5e441c3a7fd4adf8e94835ed42b20d23cbd1aade1b01a28a0b6273d1f5b7bb', '{"detail":["90a61e11586f0902b8962a61","It is in main as 543ef2475b."],"evidence":["6df447436fb1b6240341d0ed","The check test gave no report of its tests; no test file changed."]}');
INSERT INTO events VALUES ('shop', 21, 1, 1799042382048, '6b0fe24b65d42f35', 'run-1', 'task.merge', 1, '{"rev":4,"set":{"status":"done","branch":"treadle/R-0001-count-to-one","assignee":null,"claimed_at":null},"from":"review","former":"run-1","digests":{"why":"5bd22818ad152bcdadd43eb99a6e21e902497c6a5e023243a7f44bbbdd2c7e89"}}', 'a01a8879e65dfde55f6e3eb05eb217b07c263ac06972c1ab217bf416b0631a52', '{"why":["e4afe12d195f41bf9178fd78","R-0001 merged"]}');
INSERT INTO events VALUES ('shop', 22, 1, 1799042382126, 'operator', 'operator', 'task.create', 2, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"criteria":[],"checks":[],"hidden_checks":[],"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"fb9ed5199a1067e5f08fd870d2f07997aff32c3582b8308aaf36e96fdcee4187","body":"a1dc3da45a742d651e58cf6c6467461478eafb9ab6d1690508ac7b63b5c964a1"}}', 'dc52f538e23e36f06e51e73235bfdc841ef8460b4c0ee76f48510ca7279c44d7', '{"title":["b4e561a1e7666370293b83f3","Count to two"],"body":["7477299058b823ee2913cfeb",""]}');
INSERT INTO events VALUES ('shop', 23, 1, 1799042382188, 'operator', 'operator', 'run.stage', NULL, '{"run":2,"task":2,"digest":"33920f4b4831be410312d011c85aa3f7d4520ba0db0bad4d5901f2e5e4067496"}', '875848d9759d98c0d22ee38cafbb25726a3629c3c8ffe131b4a9837938acdd1c', NULL);
INSERT INTO events VALUES ('shop', 24, 1, 1799042382192, 'operator', 'operator', 'run.fire', NULL, '{"run":2,"digest":"33920f4b4831be410312d011c85aa3f7d4520ba0db0bad4d5901f2e5e4067496"}', 'd2cd79e23272d018d9a2b327ac0a37a34db45c7339e08dfecd7c4209308a6fc6', NULL);
INSERT INTO events VALUES ('shop', 25, 1, 1799042382197, 'operator', 'operator', 'task.claim', 2, '{"rev":2,"set":{"status":"doing","assignee":"845483af5d428b85","claimed_at":1799042382196},"from":"todo","holder":"run-2"}', 'd678be8134bf90690cd15ec45714bc39f9be06d141a9f6a5429b7fe47bba2255', NULL);
INSERT INTO events VALUES ('shop', 26, 1, 1799042382431, '845483af5d428b85', 'run-2', 'run.launch', NULL, '{"run":2,"lane":"spent","role":"write","epoch":2,"excuse":"quota","ended":"exit","status":75}', '1193ee5a422b2d2d175cf7788133414e74642bfb476beb9fc588b5cab459d6f3', NULL);
INSERT INTO events VALUES ('shop', 27, 1, 1799042382434, '845483af5d428b85', 'run-2', 'lane.pause', NULL, '{"lane":"spent","resumes_at":1799044182433}', '9a0c676e7ca9197920a764e8d8f55da6c0210933afe307ea34b9c580cd5f3367', NULL);
INSERT INTO events VALUES ('shop', 28, 1, 1799042382455, '845483af5d428b85', 'run-2', 'run.receipt', NULL, '{"run":2,"task":2,"digest":"33920f4b4831be410312d011c85aa3f7d4520ba0db0bad4d5901f2e5e4067496","state":"failed","reason":"agent_error","base":"543ef2475bd679801210a1a109bdc90f065d5dfe","head":"543ef2475bd679801210a1a109bdc90f065d5dfe","merged":null,"pr":null,"round":1,"files":0,"added":0,"removed":0,"seconds":0,"input_tokens":null,"output_tokens":null,"cost_usd":null,"digests":{"detail":"e3662ea9f3f0967d0e7d4b32dbd4dca86fe5b7debc4698a11b7a82190b286761"}}', '775dc32b09764d626c9c9852206e9eaf4dbba9200274e27104ec8436e9ffe742', '{"detail":["d63e79ba23101a455f797b74","spent is out of quota, and now paused."]}');
INSERT INTO events VALUES ('shop', 29, 1, 1799042382458, '845483af5d428b85', 'run-2', 'task.release', 2, '{"rev":3,"set":{"status":"todo","assignee":null,"claimed_at":null},"from":"doing","former":"run-2","digests":{"why":"66cf9134d59c99e719b8a1eb96a485d68771af4be0e6055a9cdc17addea56c60"}}', 'a7a596cd73111e8a41680e81a406221b33088896916e9ad8be99ac11c7f99769', '{"why":["f97523ef5deab536844cd422","R-0002 failed: agent_error"]}');
INSERT INTO events VALUES ('shop', 30, 1, 1799042382515, 'operator', 'operator', 'task.create', 3, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"criteria":[],"checks":[],"hidden_checks":[],"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":["pay"],"after":[]},"digests":{"title":"a0500549c21b5e07b400ef8d19ddae918ca7f72b73f241074b6ac0d26487f357","body":"0a8ec4e1cac7ce352dbf2d22fde68593844799b49a609dfd4255bf506615bd15"}}', '2d086ab8e68570576098ec67a689a21e039080f62f7a5686239ea51a6461afb2', '{"title":["2d09763755936c3c38c1963a","Repair the checkout"],"body":["d701671c2173e09aa96a31fb","Zoë''s café 🙂\n\n    indented"]}');
INSERT INTO events VALUES ('shop', 31, 1, 1799042382534, 'operator', 'operator', 'task.create', 4, '{"rev":1,"set":{"status":"todo","priority":1,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"criteria":[],"checks":[],"hidden_checks":[],"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[3]},"digests":{"title":"36ff9291cad80406f4e75c347b83d822269ff0f39ac20f00f7d97c0265889965","body":"465282f68c949860b2316362e43e9ff6662e95c4a5240c75a5bfed0e83403173"}}', '3d2249561bc321a1dff81f9ee862b2bf77119185a9f894016bf80dc84e1e2f61', '{"title":["cc679ae5f95adaf87032f2e6","Announce it"],"body":["473fd3865925f9e43dadce67",""]}');
INSERT INTO events VALUES ('shop', 32, 1, 1799042382548, 'operator', 'operator', 'task.create', 5, '{"rev":1,"set":{"status":"todo","priority":2,"parent":3,"source":null,"pr":null,"branch":null,"band":null,"criteria":[],"checks":[],"hidden_checks":[],"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"855631fb4d6b3efb17be552bff819c055efdb18e7499269d3bedc6efb60fdf7f","body":"24b32161f833c4aabca827940a17295526b8162e5ef3611d7822abb4cdb1006c"}}', '9fd6da022883805d5a9c0b8928f065724d9ccc6a3c3c914fd7b9239e16540b67', '{"title":["114b10f65e89e68a006a2d50","Round the tax"],"body":["685d73a9ce17fef6e7427c0c",""]}');
INSERT INTO events VALUES ('shop', 33, 1, 1799042382559, 'operator', 'operator', 'task.create', 6, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"criteria":[],"checks":[],"hidden_checks":[],"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"ebeaa85107fddf4bcd7d75de6f912325cc1c1aeb76c5786c7717e7b083f9166c","body":"f4ae4209debe2bd624dbb608bc33d484b6c74de733f85722958c29548266693e"}}', 'b61302986e6f1929ea36db17637dcb7d88f46920da94578affac75b2e4cb2d0d', '{"title":["d3ffd728092b9b6d6df98474","Take cheques"],"body":["4c501f0781f0ce24feee0414",""]}');
INSERT INTO events VALUES ('shop', 34, 1, 1799042382571, 'operator', 'operator', 'task.move', 6, '{"rev":2,"set":{"status":"dropped"},"from":"todo"}', '6efc38655be85f9e98c1d279fc06d9dfb48ead30c9996495029742dd69553810', NULL);
INSERT INTO events VALUES ('shop', 35, 1, 1799042382583, 'operator', 'operator', 'task.create', 7, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":"now","criteria":[],"checks":[],"hidden_checks":[],"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"c6b36e4a0e7f71e2d588948603321637521e112b9db657ebe5b2af1ad22a0288","body":"00862dc9ba524b8db7a5d0a5a0e9ffed2a80d613c808badd8e215b663e24fae1"}}', 'd9671fdc4b98638e42053a229acd4b4b14fe5f2bdd3ce17f438fae2068f46277', '{"title":["09a03dcceb5ee3e44e06b96b","Passkeys"],"body":["09e0903fc81390233340fe30","Sign in without a password"]}');
INSERT INTO events VALUES ('shop', 36, 1, 1799042382624, 'operator', 'operator', 'plan.submit', NULL, '{"id":"T-0007","plan":"a75a66456f695af8e4b1af8a0d0872685dce2d0a89072aa89ac543d865de20fa","digests":{"plan":"6feac305fa586bf26e87e9eea1431622680993f61ecdabca7edec836631c2b8d"}}', '85c805165105c1a7cd8bca577561cf3f34c73a089e4f3aa5aba337094bc6defe', '{"plan":["d351d9126c169a410327fce9","1. Store credentials.\n"]}');
INSERT INTO events VALUES ('shop', 37, 1, 1799042382749, 'operator', 'operator', 'gate.verdict', NULL, '{"gate":"judge","plan":"a75a66456f695af8e4b1af8a0d0872685dce2d0a89072aa89ac543d865de20fa","outcome":"pass","id":"T-0007","tries":1,"cost_usd":null}', 'c7dfd74f3ae38c28c8519f9088aaffa630db902d9bb7be26150e188f145d61f4', NULL);
INSERT INTO events VALUES ('shop', 38, 1, 1799042382752, 'operator', 'operator', 'gate.verdict', NULL, '{"gate":"plan","plan":"a75a66456f695af8e4b1af8a0d0872685dce2d0a89072aa89ac543d865de20fa","outcome":"pass","id":"T-0007","seats":[37],"round":1,"is_last":false}', '534d52285b69304e1456b10a84e7d5986a9506f04c23ed71fb7ae2540c7a7f46', NULL);
INSERT INTO events VALUES ('shop', 39, 1, 1799042382757, 'operator', 'operator', 'task.create', 8, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"criteria":[],"checks":[],"hidden_checks":[],"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"70b3c5acab93336ca26c8f88a47fc83796c90edf535abe346afa56b1962f485a","body":"9e32e97e996b7de9c1c46506975264f4ff7bcb6268a03ca37bf157ac8d2880de"}}', '40776b7cbf93565f1c3936208302e69ab2e7c0c91b8593a231ec9c8b445cd092', '{"title":["9dc9800ae7cd79e6bcbbe341","Tidy the login"],"body":["fe87f191a1dd289068e16738",""]}');
INSERT INTO events VALUES ('shop', 40, 1, 1799042382776, 'd2b64e4167c003a5', 'builder', 'task.claim', 5, '{"rev":2,"set":{"status":"doing","assignee":"d2b64e4167c003a5","claimed_at":1799042382776,"repository":"shop","touches":["src/**"]},"from":"todo","holder":"builder"}', 'b757f250e5bbaa1c474a74cb4940f14ce5b407ef8a423046e1b33a41eb522fa7', NULL);
INSERT INTO events VALUES ('shop', 41, 1, 1799042382797, 'd2b64e4167c003a5', 'builder', 'task.handoff', 5, '{"rev":3,"set":{},"digests":{"note":"ecc743f4bcf74c8599c6d9ed75813e49049efe321793e45d54165ffd0b0f90c4","handoff":"b4783f7894498927015d25493dd71840485132ebfb32bfcdd7ac2989c6aa7381"}}', 'f0085bdba1603f37b3b15e1bf5fdbb267d7d0198f6e3d8a020850ebf150c21a4', '{"note":["0b77aa17707f5f46d422b813","Halves go to the even cent"],"handoff":["473f7a6eb17d035bbaf5b4ee","rounding"]}');
INSERT INTO events VALUES ('shop', 42, 1, 1799042382835, 'operator', 'operator', 'task.import', 9, '{"rev":1,"set":{"status":"todo","priority":0,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"criteria":[],"checks":[],"hidden_checks":[],"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"times":{"created_at":1799042382832,"updated_at":1799042382832},"import":"beads","digests":{"title":"fc340a247e166594e2ab196c37aae9309f17ca6e184a237d7bb11ea02cccf59c","body":"9a218ccfebdfbe87c400a4951a3cc70eb0b2c1f7aae8713169f38bfdecf34998","past":"cb813e7b3009ac2f255c58d109ed86d400c45580806dcb21f275bb9a98c0ab92"}}', '1349ba119419b4b05d18f7e3029ab9cda6fe2409bf197f95959c9f5386fc2769', '{"title":["18c821d3812c0a9d0f48b8b5","Gift cards"],"body":["225dc7a2efdc253d6773d1c2",""],"past":["cc9ff4895aae1697a07b50f3","[{\"action\":\"create\",\"at\":1799042382832,\"by\":\"unknown\",\"rev\":1}]"]}');
INSERT INTO events VALUES ('shop', 43, 1, 1799042382835, 'operator', 'operator', 'task.import', 10, '{"rev":1,"set":{"status":"todo","priority":0,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"criteria":[],"checks":[],"hidden_checks":[],"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[9]},"times":{"created_at":1799042382832,"updated_at":1799042382832},"import":"beads","digests":{"title":"1b603628ef93d486c7682ea5e532a7eeb679d9ef02573d986df56f28b3cda5cd","body":"b9b5458c68994a5f5daa1e23fda3367068008fada9ed573cc57b383ec639b4b4","past":"10587572e8416d5e2d52cc7db4612563125cd028e093ce5a9d754aa3c0b31e47"}}', '5c1230ca3680d59a7252aedc636eabc5551eed102f6b3ac901aeada6f95bfe91', '{"title":["d56a78fa88ed71de6535d9b8","Gift wrap"],"body":["ca863d14cbe0deef3dbf21e7",""],"past":["e3924e87228cff0378583282","[{\"action\":\"create\",\"at\":1799042382832,\"by\":\"unknown\",\"rev\":1}]"]}');
INSERT INTO events VALUES ('shop', 44, 1, 1799042383384, '02f8ad8279506f2f', 'claude-1', 'task.claim', 3, '{"rev":2,"set":{"status":"doing","assignee":"02f8ad8279506f2f","claimed_at":1799042383384,"minutes":45,"repository":"shop","touches":["src/cart.py"]},"from":"todo","holder":"claude-1"}', '8392a433d666a75c061853a720a241e70e5ad4703b0c30effa60dfd35b32f167', NULL);
INSERT INTO events VALUES ('shop', 45, 1, 1799042383529, '86b84ac48e62d082', 'codex-1', 'task.claim', 8, '{"rev":2,"set":{"status":"doing","assignee":"86b84ac48e62d082","claimed_at":1799042383528,"minutes":45,"repository":"shop","touches":["src/auth/**"],"exclusive":true},"from":"todo","holder":"codex-1"}', '1e8a90fe986789f6adc83a5d88dc5bd3a57c81a202847420956204755fb76ea9', NULL);
INSERT INTO events VALUES ('shop', 46, 1, 1799042383927, '02f8ad8279506f2f', 'claude-1', 'agent.report', NULL, '{"digests":{"stage":"15946bdaf6f0f337a56c8a6437d9fa526fbc636e0cfa23ec182fbf97d0fed037","note":"a924e8fa77e592e6ae11b36ed845312e37fb02560d078554937dab2f4fcb772d"}}', 'f25738cbd7124fa42f9be6f7d72656b17d737bc4c5de7272d5f8d43f9f841569', '{"stage":["4da20e9c48e81be1b4f6e58b","testing"],"note":["ed5751d2f64fe564ae54514f","Nearly there"]}');
INSERT INTO events VALUES ('shop', 47, 1, 1799042383985, '02f8ad8279506f2f', 'claude-1', 'rotation.open', NULL, '{"id":"H-0001","host":"claude","claims":["T-0003"],"runs":[],"session":"claude:0f1cd12c-67d8-4e52-a0bb-516c96ab3453","orchestrates":true,"digests":{"goal":"9bc53c8b895c89215283fc0a493e61c9f49211a195c561bf6b06339224b1315f","remaining":"6921c7c5d357c83624640a79552ed58e3b5e99dbd63a3bc35cbe33770bcd9036","step1":"27502963b5764ec799896b148cd7d8cf0af225a8fd4425fe78bf2315e2d83590"}}', '813731a695291f761a280bbd219210798b9a5fc30001808098c7a01612744c35', '{"goal":["3ec9ce16f1967b1f93995fe2","Refunds"],"remaining":["1632b5e6fe51aaa8910a0dfb","The tests"],"step1":["fdadbf13daad14040e18d503","Merge"]}');
INSERT INTO events VALUES ('shop', 48, 1, 1799042384049, '86b84ac48e62d082', 'codex-1', 'task.release', 8, '{"rev":3,"set":{"status":"todo","assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false},"from":"doing","former":"codex-1","digests":{"why":"5d6642029297c92c3d1fea03e56bb42f0a31900f8b58c1f8ace096990b6dc91a"}}', '58dfa2248d5ab6eb2b1bbe17d1dfa8e9ecb40573721d6bdaf125eabdee92225a', '{"why":["de12cc7adae3c9435020b90f","the session ended"]}');
INSERT INTO events VALUES ('shop', 49, 1, 1799042384109, 'f8b48b02971ea83a', 'author', 'task.create', 11, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"criteria":["A used voucher is refused"],"checks":[],"hidden_checks":[],"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"7b72232ae8c56dabcb0e879bc3e1c9587f4adefa3d38f51e78d8efc095827f21","body":"0deeb11b390ea7da59e605fb6ec75d45ce3963c62735848b2058e182b63214f3"}}', '7b52a0a4d47bb329f02cdd35aed939f5d4f0a6c1f1119091c312da57ee07eecf', '{"title":["24793f16190fcf2498b0a421","Take vouchers"],"body":["3cecc440bcf86df4f0333745",""]}');
INSERT INTO events VALUES ('shop', 50, 1, 1799042384122, 'operator', 'operator', 'task.edit', 11, '{"rev":2,"set":{"checks":["test -f vouchers.py"],"hidden_checks":["grep -q used vouchers.py"]},"salt":"0b245a6e6e53b5146f2938f7"}', '4a3b6ebe7cb120b85eea63ca8d60cb8905cbdd20680f9041ecc3d2f70dfc1ce7', NULL);
INSERT INTO events VALUES ('shop', 51, 1, 1799042384126, 'f8b48b02971ea83a', 'author', 'task.claim', 11, '{"rev":3,"set":{"status":"doing","assignee":"f8b48b02971ea83a","claimed_at":1799042384126},"from":"todo","holder":"author"}', '0b7d18486660766eb28e53ed488a2b79ede0c6780cd314e37db7e0e6e89af768', NULL);
INSERT INTO events VALUES ('blog', 8, 1, 1799042384844, 'f392f3b50b0ef870', 'ana', 'task.create', 1, '{"rev":1,"set":{"status":"backlog","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"criteria":[],"checks":[],"hidden_checks":[],"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"4581d11d1f2d4ada7baf42fd05132fb5125823466cf9cb36192662270c14674f","body":"59f89b239b3f6d12ac53dda336159cfc825e3df1bf6b6edaa37e41139d407d79"},"token":"ana"}', '4ce8beab241cabda1392995fda5294f67ac5987f72561ea975e8489eee0c0d5d', '{"title":["1efd739d038da5d1ac23221f","Write about the checkout"],"body":["0e0cff7f0bed85aa04113425",""]}');
INSERT INTO events VALUES ('shop', 52, 1, 1799042384199, 'f8b48b02971ea83a', 'author', 'task.finish', 11, '{"rev":4,"set":{"status":"review","branch":"vouchers","assignee":null,"claimed_at":null},"from":"doing","hand_in":{"author":"f8b48b02971ea83a","handle":"author","is_recorded":true,"work":{"repository":"shop","tip":"0037bc6c9e862267660b99c1ed2c9406d05cf5df","base":"543ef2475bd679801210a1a109bdc90f065d5dfe","head":"0037bc6c9e862267660b99c1ed2c9406d05cf5df","snapshot":"0037bc6c9e862267660b99c1ed2c9406d05cf5df","is_snapshot_whole":true,"needs_merge":true,"ref":"refs/treadle/hand-ins/eea91efa-1/T-0011","since":1799042384126,"files":1,"added":1,"removed":0,"includes":[],"held_with":[]}},"former":"author","digests":{"note":"2dc30c34046ea2314a385b8d19c2d1ca8c970b16b6e296a8b2cadda353896d1e","branch":"d784b799553ef79f30b01c0c6a237b0ea6a5d0a75600d4105591e0eade1c358f","files":"b09e83e06bdbfe79da79d4e787d94e401570247875a8275da3f1257d0864724a"}}', '39c4d011dc7b3f3d89bf854d6230eb37ab68790d7d8b1e2e186f007604347ee5', '{"note":["4b4568fdebd3e4b325c3743d","No expiry yet"],"branch":["317c52bc9f744f7531395cea","vouchers"],"files":["b646bae450ce0d433b76a2f1","vouchers.py"]}');
INSERT INTO events VALUES ('shop', 53, 1, 1799042384225, 'operator', 'operator', 'mail.send', NULL, '{"id":"m-0smm8pc9","thread":"m-0smm8pc9","to_project":"shop","to_actor":"d2b64e4167c003a5","kind":"message","to":"@builder","reply_to":null,"digests":{"body":"22d93f73554132f990601ab3701d7e3bb4a8913f5730b17f5ea7e560ba343e2d"}}', 'e132942c1237820db25ab702facd317215cf9c265aed66338517e68e9bd36106', '{"body":["667f41656939f7417797a7a4","Mind the tax"]}');
INSERT INTO events VALUES ('shop', 54, 1, 1799042384245, 'd2b64e4167c003a5', 'builder', 'mail.send', NULL, '{"id":"m-hhh8w496","thread":"m-0smm8pc9","to_project":"shop","to_actor":"operator","kind":"message","to":"@operator","reply_to":"m-0smm8pc9","digests":{"body":"aceb5122bf397edf7d0956d284a814905e5cbe9c66b521b62ebe32b9299ef49a"}}', '8f3a2c32e2af96fd072d6c5dbdc15c70f2b12f74bb41389682db8307054e66e4', '{"body":["47fa2f3e6ab5f744d9de84a8","I will"]}');
INSERT INTO events VALUES ('shop', 56, 1, 1799042384272, 'operator', 'operator', 'text.redact', NULL, '{"event":55}', 'dd4ffee6248c267e3b3ffc54351ac43084624776de87813275e9eb3f5210c8fd', NULL);
INSERT INTO events VALUES ('shop', 55, 1, 1799042384261, 'operator', 'operator', 'mail.send', NULL, '{"id":"m-9zbmj79t","thread":"m-9zbmj79t","to_project":"shop","to_actor":"d2b64e4167c003a5","kind":"message","to":"@builder","reply_to":null,"digests":{"body":"19ba24c6016d7e0ee6a2db4b455bcd3c372e1bd5f0e3dfebd2c9d71d03553e28"}}', 'a415dca4a100bdf7bd77715f22c72c988634a54869cb534dc72c409e697c81de', '56');
INSERT INTO events VALUES ('shop', 57, 1, 1799042384280, 'd2b64e4167c003a5', 'builder', 'notice.post', NULL, '{"expires_at":1799071184280,"digests":{"notice":"d771faf99668d28f87e8b7e497e8b1860bfc3157f5eb0b4b40a19a0a07c3a63d"}}', 'aff6085011f081b2d730571acc214541ca5472022b4871c658e8005ae310d413', '{"notice":["3064bbe99dc6d2142a65af4c","Frozen on Friday"]}');
INSERT INTO events VALUES ('shop', 58, 1, 1799042384293, 'd2b64e4167c003a5', 'builder', 'question.open', NULL, '{"num":1,"blocks":[4],"digests":{"question":"1e36be4c9343e7419476f0bb0fbdef1131a89a4693f230542df6804088a891c0","option0":"fa09ddcb69ccd3723c260ec3d70d6b390995a279b2f66a70c8988c6b246501f2","option1":"14d5c910f31654702e17c5bdf93db9fe40048c8c7683cfbd694d5cbdc4db15a2"}}', 'd9a7f27bd326efffb6dd33c9a598c1c9d581ecc38d23e4d3246e611de51fb065', '{"question":["9fe84583e43b594ff714343b","Which bank?"],"option0":["9d20f3ca79be5f7cf5313d36","North"],"option1":["fc794f6da18cc8fe3b1b4c18","South"]}');
INSERT INTO events VALUES ('shop', 59, 1, 1799042384311, 'd2b64e4167c003a5', 'builder', 'question.open', NULL, '{"num":2,"blocks":[],"digests":{"question":"ac3a5ae21e34f1dccf3c846e8cc0ab9e6b237784a412b35e56bcd2f3507cf969"}}', '66de80e725ee32847e0f148eca0a634d2394a63f1761c54a232fb3b29aa796d3', '{"question":["315e2058e76d0087c6d63291","Which currency?"]}');
INSERT INTO events VALUES ('shop', 60, 1, 1799042384322, 'operator', 'operator', 'mail.send', NULL, '{"id":"m-qznvdt2j","thread":"m-qznvdt2j","to_project":"shop","to_actor":"d2b64e4167c003a5","kind":"answer","to":"@builder","reply_to":null,"digests":{"body":"f2679038b8fa510fb4e456626d879927e094244767fef6dbfa4c101192cc18f1","subject":"feab1e29a0853aca6eab00fe87018dbef1abf4c136cef015d8946d4030011154"}}', 'c725811111ee69ca90305b31d51c12e466ad5cb50f3c7cdafeb70583fcdff3c0', '{"body":["6144a68c723f8af6f6a91546","Euros"],"subject":["161db7da3dc826b69f5484df","Q-0002 answered: Which currency?"]}');
INSERT INTO events VALUES ('shop', 61, 1, 1799042384324, 'operator', 'operator', 'question.answered', NULL, '{"num":2,"reply":"m-qznvdt2j","chosen":null}', 'd7b638760f7eed161ff40cff93455c8a537fdea500e54d596fa72a3d255a5a39', NULL);
INSERT INTO events VALUES ('shop', 62, 1, 1799042384334, 'd2b64e4167c003a5', 'builder', 'effect.open', NULL, '{"num":1,"effect":"publish","digests":{"target":"854d4e97a7ef163560a122e5d93e48aa5a714073ad2459447c4ce9e349c94f78"}}', 'dd252b558ccc09645e4eb2875e38ea993377d108ffccea7faafbb849d0ae7a59', '{"target":["859438ce8897ce4d4e65a102","the price list"]}');
INSERT INTO events VALUES ('shop', 63, 1, 1799042384342, 'operator', 'operator', 'mail.send', NULL, '{"id":"m-h6yqvw42","thread":"m-h6yqvw42","to_project":"shop","to_actor":"d2b64e4167c003a5","kind":"answer","to":"@builder","reply_to":null,"digests":{"body":"317b123ad3c9c3868291e396feac3231175002b08a34cfde2f883dbb106de252","subject":"83194622de2859f88d24118f6b54417eb3da49d8e63caad0859f037133691152"}}', '2b099bb8727dac3e6dc03d83e5654e22ff09f1a788966c5d1a14cc65e4a882fe', '{"body":["31dfb77cf20df1cd940a708b","builder may publish the price list, once, until 2027-01-04T06:59:44.341Z. This message is not the grant: make the same request again, and go ahead only if that succeeds."],"subject":["b42c66dd65852b53e82882f1","E-0001 approved"]}');
INSERT INTO events VALUES ('shop', 64, 1, 1799042384345, 'operator', 'operator', 'effect.approved', NULL, '{"num":1,"reply":"m-h6yqvw42","expires_at":1799045984341}', 'b9b976887385d52379581b995e2f0da051d0222058853835613803de9797fbdb', NULL);
INSERT INTO events VALUES ('shop', 65, 1, 1799042384353, 'operator', 'operator', 'access.denied', NULL, '{"host":"gemini"}', 'b0a93b5372ed6c9ca0aa0faf64598fda5a06ed828ff05a833801a29dec2d0b63', NULL);
INSERT INTO events VALUES ('blog', 1, 1, 1799042384466, 'operator', 'operator', 'project.create', NULL, '{}', 'ceabb8b7e9ad5359446f18d0a96e1e1e7b2f7c51c3a2ed2be822270be189780a', NULL);
INSERT INTO events VALUES ('blog', 2, 1, 1799042384471, 'operator', 'operator', 'project.clone', NULL, '{"repository":"blog"}', '81c54515b29babe51551e85e8416d9657355260130ea0574d907dc121b7e3415', NULL);
INSERT INTO events VALUES ('blog', 3, 1, 1799042384615, 'operator', 'operator', 'token.create', NULL, '{"id":"ana","owner":"ana","role":"agent"}', '52e4662479be12154ade65b1f9cb6d3138a786edaa27ce62c0d94dcd6f3dbdc8', NULL);
INSERT INTO events VALUES ('blog', 4, 1, 1799042384665, 'f392f3b50b0ef870', 'ana', 'project.clone', NULL, '{"repository":"blog","token":"ana"}', '255d320da73476093672d9e4db20012914d625b95f6c496e2fbc3e2a648f1afe', NULL);
INSERT INTO events VALUES ('blog', 5, 1, 1799042384752, 'operator', 'operator', 'token.create', NULL, '{"id":"metrics","owner":"metrics","role":"agent"}', '311d03d2845148a5adb1a959cf6434aa6988de98ce850d2574d8c63497373aa3', NULL);
INSERT INTO events VALUES ('blog', 6, 1, 1799042384774, 'operator', 'operator', 'token.revoke', NULL, '{"id":"metrics"}', '7ade3e683627c5ae12f07e23e2f9799909b3e8dd2ddcc7a66d5d5ce2b7a1366a', NULL);
INSERT INTO events VALUES ('blog', 7, 1, 1799042384805, 'operator', 'operator', 'token.create', NULL, '{"id":"contractor","owner":"contractor","role":"agent"}', 'a41d972718c3b66f0fffb86d03ab0c7af7449f64d9a5ea868f4085fa63b7e1bb', NULL);
INSERT INTO events VALUES ('blog', 9, 1, 1799042384867, 'f392f3b50b0ef870', 'ana', 'memory.write', NULL, '{"id":"ana:3edeb7c2","token":"ana"}', 'c3114d99202f28b9a2c26bc5b78ae08369cbbab583b1db524916137b3a135ca7', NULL);
INSERT INTO events VALUES ('blog', 10, 1, 1799042384888, 'operator', 'operator', 'mail.send', NULL, '{"id":"m-shj46nf2","thread":"m-shj46nf2","to_project":"shop","to_actor":null,"kind":"request","to":"project:shop","reply_to":null,"digests":{"body":"f30b386cf018fce0a18ff870f878dfb72ae38072af4514a1c26dbaf8c2ee71bd"}}', '3a5a4fde2eb00359cbe92adef0822257d0c9aae9f99e3ffca582a7641eebbdb4', '{"body":["5a7ca1b945e7b89b26b6b35a","Send us the prices"]}');
CREATE INDEX events_by_task ON events (project, task, seq) WHERE task IS NOT NULL;
CREATE TABLE results (
    project TEXT NOT NULL,
    actor TEXT NOT NULL,
    operation TEXT NOT NULL,
    key TEXT NOT NULL,
    arguments TEXT NOT NULL, 
    result TEXT NOT NULL,
    expires_at BIGINT, 
    PRIMARY KEY (project, actor, operation, key)
);
INSERT INTO results VALUES ('shop', 'operator', 'task_add', 'once', '9ac0b93fff56000cd641cdc056357f2ce1009d59fdccb00afa9e4dc1b9c9d95a', '{"id": "T-0004", "title": "Announce it", "status": "todo", "assignee": null, "rev": 1, "priority": 1, "ready": false, "after": ["T-0003"], "blocked_by": ["T-0003"], "waits_for": [], "parent": null, "band": null, "labels": [], "source": null, "pr": null, "branch": null, "criteria": [], "checks": [], "hidden_checks": [], "claim": null, "created": "2027-01-04T05:59:42.534Z", "updated": "2027-01-04T05:59:42.534Z"}', NULL);
INSERT INTO results VALUES ('blog', 'f392f3b50b0ef870', 'task_add', 'retry-47cf4f7a405391954d600a33', 'ddee5c4fbc58506dbe6d955cc546fb567aa197b69e6cc4df2d15d5d06efd7caa', '{"id": "T-0001", "title": "Write about the checkout", "status": "backlog", "assignee": null, "rev": 1, "priority": 2, "ready": true, "after": [], "blocked_by": [], "waits_for": [], "parent": null, "band": null, "labels": [], "source": null, "pr": null, "branch": null, "criteria": [], "checks": [], "hidden_checks": [], "claim": null, "created": "2027-01-04T05:59:44.844Z", "updated": "2027-01-04T05:59:44.844Z"}', 1799128784848);
INSERT INTO results VALUES ('blog', 'f392f3b50b0ef870', 'memory_write', 'retry-bf004849b835259394501d48', '41dc73e656b8915fed9473b08806c2da0faaab7e1a6c061acce9c88a161a5117', '"ana:3edeb7c2"', 1799128784867);
CREATE INDEX results_by_expiry ON results (project, expires_at) WHERE expires_at IS NOT NULL;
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
    ended INTEGER NOT NULL DEFAULT 0,
    role TEXT, 
    transcript TEXT, 
    context_window BIGINT, 
    owner TEXT DEFAULT '', 
    context_tokens BIGINT 
);
INSERT INTO actors VALUES ('6b0fe24b65d42f35', 'run-1', 'run-1', 1, 'run:', NULL, 1, 1799042381326, 'gone', 640515, 1, NULL, NULL, NULL, '', NULL);
INSERT INTO actors VALUES ('845483af5d428b85', 'run-2', 'run-2', 1, 'run:', NULL, 1, 1799042382291, 'gone', 641480, 1, NULL, NULL, NULL, '', NULL);
INSERT INTO actors VALUES ('d2b64e4167c003a5', 'builder', 'builder', 0, NULL, NULL, 0, 1799042382769, 'gone', 641958, 0, NULL, NULL, NULL, '', NULL);
INSERT INTO actors VALUES ('02f8ad8279506f2f', 'claude-1', 'claude-1', 1, 'claude:0f1cd12c-67d8-4e52-a0bb-516c96ab3453', 'gone|966|gone+64203', 0, 1799042383339, 'gone', 642528, 0, 'orchestrator', '/tmp/treadle-release/test_fill_postgresql_0/0f1cd12c-67d8-4e52-a0bb-516c96ab3453.jsonl', NULL, '', NULL);
INSERT INTO actors VALUES ('86b84ac48e62d082', 'codex-1', 'codex-1', 1, 'codex:19e45350-7598-43d4-9d1b-2edfb2dda70b', NULL, 0, 1799042383470, 'gone', 642659, 1, NULL, NULL, NULL, '', NULL);
INSERT INTO actors VALUES ('f8b48b02971ea83a', 'author', 'author', 0, NULL, NULL, 0, 1799042384097, 'gone', 643285, 0, NULL, NULL, NULL, '', NULL);
INSERT INTO actors VALUES ('operator', 'operator', 'operator', 0, NULL, NULL, 0, 1799042384608, 'gone', 643797, 0, NULL, NULL, NULL, '', NULL);
INSERT INTO actors VALUES ('f392f3b50b0ef870', 'ana', 'ana', 0, NULL, NULL, 0, 1799042384687, '', 643875, 0, NULL, NULL, NULL, 'ana', NULL);
INSERT INTO actors VALUES ('af1120760dbdde0e', 'metrics', 'metrics', 0, NULL, NULL, 0, 1799042384749, '', 643937, 0, NULL, NULL, NULL, 'metrics', NULL);
INSERT INTO actors VALUES ('82bc0120e00a512b', 'contractor', 'contractor', 0, NULL, NULL, 0, 1799042384800, '', 643988, 0, NULL, NULL, NULL, 'contractor', NULL);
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
INSERT INTO sessions VALUES ('claude:0f1cd12c-67d8-4e52-a0bb-516c96ab3453', '02f8ad8279506f2f');
INSERT INTO sessions VALUES ('codex:19e45350-7598-43d4-9d1b-2edfb2dda70b', '86b84ac48e62d082');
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
    turn_seq BIGINT,
    hooked_at BIGINT NOT NULL DEFAULT 0, 
    PRIMARY KEY (project, actor)
);
INSERT INTO presence VALUES ('shop', 'd2b64e4167c003a5', '/tmp/treadle-release/test_fill_postgresql_0/shop', 'main', 1799042382770, NULL, NULL, 0);
INSERT INTO presence VALUES ('shop', '86b84ac48e62d082', '/tmp/treadle-release/test_fill_postgresql_0/side', 'side', 1799042383471, NULL, NULL, 1799042383471);
INSERT INTO presence VALUES ('shop', '02f8ad8279506f2f', '/tmp/treadle-release/test_fill_postgresql_0/shop', 'main', 1799042383340, 46, NULL, 1799042383340);
INSERT INTO presence VALUES ('shop', 'f8b48b02971ea83a', '/tmp/treadle-release/test_fill_postgresql_0/vouchers', 'vouchers', 1799042384099, NULL, NULL, 0);
INSERT INTO presence VALUES ('blog', 'f392f3b50b0ef870', NULL, NULL, 1799042384836, NULL, NULL, 0);
CREATE INDEX presence_by_actor ON presence (actor, project);
CREATE TABLE said (
    session TEXT NOT NULL,
    topic TEXT NOT NULL,
    at BIGINT NOT NULL,
    PRIMARY KEY (session, topic)
);
INSERT INTO said VALUES ('claude:0f1cd12c-67d8-4e52-a0bb-516c96ab3453', 'briefing', 1799042383352);
INSERT INTO said VALUES ('codex:19e45350-7598-43d4-9d1b-2edfb2dda70b', 'briefing', 1799042383490);
INSERT INTO said VALUES ('claude:0f1cd12c-67d8-4e52-a0bb-516c96ab3453', 'claim shop 5 1799042382776', 1799042383568);
INSERT INTO said VALUES ('codex:19e45350-7598-43d4-9d1b-2edfb2dda70b', 'edits 02f8ad8279506f2f 1799042383634 src/cart.py', 1799042383681);
INSERT INTO said VALUES ('codex:19e45350-7598-43d4-9d1b-2edfb2dda70b', 'claim shop 3 1799042383384', 1799042383681);
INSERT INTO said VALUES ('codex:19e45350-7598-43d4-9d1b-2edfb2dda70b', 'claim shop 5 1799042382776', 1799042383681);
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
INSERT INTO rotations VALUES ('shop', 1, 47, '02f8ad8279506f2f', 'claude:0f1cd12c-67d8-4e52-a0bb-516c96ab3453', 'waiting', 'b97d05dc512f877129f05018', '/tmp/treadle-release/test_fill_postgresql_0/shop');
CREATE INDEX rotations_by_actor ON rotations (actor, state);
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
    body TEXT NOT NULL,
    band TEXT, 
    pile TEXT, criteria TEXT, checks TEXT, hidden_checks TEXT, 
    PRIMARY KEY (project, num)
);
INSERT INTO tasks VALUES ('shop', 1, 4, 1799042379662, 1799042382048, 'done', 2, NULL, NULL, NULL, 'treadle/R-0001-count-to-one', NULL, NULL, NULL, NULL, '[]', 0, 'Count to one', '', NULL, 'done  -1:', NULL, NULL, NULL);
INSERT INTO tasks VALUES ('shop', 2, 3, 1799042382126, 1799042382458, 'todo', 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Count to two', '', NULL, 'todo  -1:', NULL, NULL, NULL);
INSERT INTO tasks VALUES ('shop', 6, 2, 1799042382559, 1799042382571, 'dropped', 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Take cheques', '', NULL, 'dropped  -1:', NULL, NULL, NULL);
INSERT INTO tasks VALUES ('shop', 7, 1, 1799042382583, 1799042382583, 'todo', 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Passkeys', 'Sign in without a password', 'now', 'todo  -1: (deliverables)', NULL, NULL, NULL);
INSERT INTO tasks VALUES ('shop', 5, 3, 1799042382548, 1799042382797, 'doing', 2, 3, NULL, NULL, NULL, 'd2b64e4167c003a5', 1799042382776, NULL, 'shop', '["src/**"]', 0, 'Round the tax', '', NULL, 'doing d2b64e4167c003a5 -1:', NULL, NULL, NULL);
INSERT INTO tasks VALUES ('shop', 9, 1, 1799042382832, 1799042382832, 'todo', 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Gift cards', '', NULL, 'todo  -1:', NULL, NULL, NULL);
INSERT INTO tasks VALUES ('shop', 10, 1, 1799042382832, 1799042382832, 'todo', 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Gift wrap', '', NULL, 'todo  -1: todo', NULL, NULL, NULL);
INSERT INTO tasks VALUES ('shop', 3, 2, 1799042382515, 1799042383384, 'doing', 2, NULL, NULL, NULL, NULL, '02f8ad8279506f2f', 1799042383384, 45, 'shop', '["src/cart.py"]', 0, 'Repair the checkout', 'Zoë''s café 🙂

    indented', NULL, 'doing 02f8ad8279506f2f 45:', NULL, NULL, NULL);
INSERT INTO tasks VALUES ('shop', 8, 3, 1799042382757, 1799042384049, 'todo', 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Tidy the login', '', NULL, 'todo  -1:', NULL, NULL, NULL);
INSERT INTO tasks VALUES ('shop', 11, 4, 1799042384109, 1799042384199, 'review', 2, NULL, NULL, NULL, 'vouchers', NULL, NULL, NULL, NULL, '[]', 0, 'Take vouchers', '', NULL, 'review  -1:', '["A used voucher is refused"]', '["test -f vouchers.py"]', '["grep -q used vouchers.py"]');
INSERT INTO tasks VALUES ('shop', 4, 1, 1799042382534, 1799042382534, 'todo', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Announce it', '', NULL, 'todo  -1: (answer) doing', NULL, NULL, NULL);
INSERT INTO tasks VALUES ('blog', 1, 1, 1799042384844, 1799042384844, 'backlog', 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Write about the checkout', '', NULL, 'backlog  -1:', NULL, NULL, NULL);
CREATE INDEX tasks_in_order ON tasks (project, status, priority, num, assignee);
CREATE INDEX tasks_by_number ON tasks (project, num, status, priority);
CREATE INDEX tasks_held ON tasks (project, assignee, status) WHERE assignee IS NOT NULL;
CREATE INDEX tasks_by_parent ON tasks (project, parent, num) WHERE parent IS NOT NULL;
CREATE INDEX tasks_tracks ON tasks (project, band, num) WHERE band IS NOT NULL;
CREATE INDEX tasks_by_pile ON tasks (project, pile, priority, num);
CREATE INDEX tasks_with_paths ON tasks (project, repository) WHERE repository IS NOT NULL;
CREATE INDEX tasks_by_source ON tasks (project, source, num) WHERE source IS NOT NULL;
CREATE INDEX tasks_by_change ON tasks (project, status, updated_at, num);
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
CREATE TABLE holds (
    project TEXT NOT NULL,
    task BIGINT NOT NULL,
    question BIGINT NOT NULL,
    is_open INTEGER NOT NULL,
    PRIMARY KEY (project, task, question)
);
INSERT INTO holds VALUES ('shop', 4, 1, 1);
INSERT INTO holds VALUES ('shop', 5, 1, 0);
INSERT INTO holds VALUES ('shop', 5, 2, 0);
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
INSERT INTO search (words, rowid) VALUES ('_take _vouchers t 0011 take vouchers no expiry yet', 4294967307);
INSERT INTO search (words, rowid) VALUES ('_write _about _the _checkout t 0001 write about the checkout', 8589934593);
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
INSERT INTO piles VALUES ('shop', 'doing 02f8ad8279506f2f 45:', 'doing', '02f8ad8279506f2f', 45, 1);
INSERT INTO piles VALUES ('shop', 'doing d2b64e4167c003a5 -1:', 'doing', 'd2b64e4167c003a5', NULL, 1);
INSERT INTO piles VALUES ('shop', 'done  -1:', 'done', NULL, NULL, 1);
INSERT INTO piles VALUES ('shop', 'dropped  -1:', 'dropped', NULL, NULL, 1);
INSERT INTO piles VALUES ('shop', 'review  -1:', 'review', NULL, NULL, 1);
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
INSERT INTO track_plans VALUES ('shop', 7, 36, 'a75a66456f695af8e4b1af8a0d0872685dce2d0a89072aa89ac543d865de20fa', '/tmp/treadle-release/test_fill_postgresql_0/shop', 'plan.md', NULL, 0, 38);
CREATE TABLE alerts (
    actor TEXT NOT NULL,
    project TEXT NOT NULL,
    seq BIGINT NOT NULL,
    task BIGINT NOT NULL,
    reason TEXT NOT NULL,
    told INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (actor, project, seq)
);
INSERT INTO alerts VALUES ('d2b64e4167c003a5', 'shop', 44, 3, 'paths', 0);
INSERT INTO alerts VALUES ('d2b64e4167c003a5', 'shop', 48, 8, 'released', 0);
CREATE INDEX alerts_by_task ON alerts (project, task);
CREATE TABLE parked (
    actor TEXT NOT NULL,
    project TEXT NOT NULL,
    task BIGINT NOT NULL,
    claim TEXT NOT NULL,
    PRIMARY KEY (actor, project, task)
);
INSERT INTO parked VALUES ('86b84ac48e62d082', 'shop', 8, '{"status": "doing", "minutes": 45, "repository": "shop", "touches": ["src/auth/**"], "exclusive": true, "left_in": "todo"}');
CREATE TABLE watchers (
    project TEXT NOT NULL,
    task BIGINT NOT NULL,
    actor TEXT NOT NULL,
    because BIGINT NOT NULL, 
    PRIMARY KEY (project, task, actor, because)
);
INSERT INTO watchers VALUES ('shop', 3, 'd2b64e4167c003a5', 5);
INSERT INTO watchers VALUES ('shop', 5, '02f8ad8279506f2f', 3);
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
INSERT INTO footprints VALUES ('shop', 'shop', 'src/cart.py', '/tmp/treadle-release/test_fill_postgresql_0/shop', '02f8ad8279506f2f', 1799042383634, '543ef2475bd679801210a1a109bdc90f065d5dfe');
INSERT INTO footprints VALUES ('shop', 'shop', 'src/cart.py', '/tmp/treadle-release/test_fill_postgresql_0/side', '86b84ac48e62d082', 1799042383734, '543ef2475bd679801210a1a109bdc90f065d5dfe');
CREATE TABLE workplaces (
    project TEXT NOT NULL,
    worktree TEXT NOT NULL,
    actor TEXT NOT NULL,
    PRIMARY KEY (project, worktree)
);
INSERT INTO workplaces VALUES ('shop', '/tmp/treadle-release/test_fill_postgresql_0/side', '86b84ac48e62d082');
INSERT INTO workplaces VALUES ('shop', '/tmp/treadle-release/test_fill_postgresql_0/vouchers', 'f8b48b02971ea83a');
CREATE TABLE radar_pairs (
    project TEXT NOT NULL,
    worktree TEXT NOT NULL,
    other TEXT NOT NULL,
    finding TEXT NOT NULL,
    found_at BIGINT NOT NULL,
    tried_at BIGINT NOT NULL,
    PRIMARY KEY (project, worktree, other)
);
INSERT INTO radar_pairs VALUES ('shop', '/tmp/treadle-release/test_fill_postgresql_0/shop', '/tmp/treadle-release/test_fill_postgresql_0/side', '{"paths": ["src/cart.py"], "conflicts": ["src/cart.py"], "unchecked": {}, "state": "60dccca546d3b7ec5edf407009c12c6cea1db8226e58d2ed9232684b719e9b77", "read": ["src/cart.py"], "trunk": null}', 1799042383772, 1799042383772);
INSERT INTO radar_pairs VALUES ('shop', '/tmp/treadle-release/test_fill_postgresql_0/shop', '/tmp/treadle-release/test_fill_postgresql_0/shop', '{"paths": [], "conflicts": [], "unchecked": {}, "state": "db7a6a82a01e8b577c5d1c39790b63226b7cddf2f6455a5bcdbb18c4d0d641e4", "read": [], "trunk": null}', 1799042383772, 1799042383772);
INSERT INTO radar_pairs VALUES ('shop', '/tmp/treadle-release/test_fill_postgresql_0/side', '/tmp/treadle-release/test_fill_postgresql_0/side', '{"paths": [], "conflicts": [], "unchecked": {}, "state": "e3cbcc4b686ce31e860a1e33022c9fa92396f7b68512a0a422403b9ee589369f", "read": [], "trunk": null}', 1799042383772, 1799042383772);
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
INSERT INTO conflicts VALUES ('shop', '/tmp/treadle-release/test_fill_postgresql_0/shop', '/tmp/treadle-release/test_fill_postgresql_0/side', '02f8ad8279506f2f', '{"codex-1": ["src/cart.py"]}', '[]');
INSERT INTO conflicts VALUES ('shop', '/tmp/treadle-release/test_fill_postgresql_0/side', '/tmp/treadle-release/test_fill_postgresql_0/shop', '86b84ac48e62d082', '{"claude-1": ["src/cart.py"]}', '[]');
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
INSERT INTO messages VALUES ('blog', 10, 'm-shj46nf2', 'm-shj46nf2', 0, 1799042384888, 'operator', 'shop', NULL, 1799647184887);
INSERT INTO messages VALUES ('shop', 53, 'm-0smm8pc9', 'm-0smm8pc9', 0, 1799042384225, 'operator', 'shop', 'd2b64e4167c003a5', 0);
INSERT INTO messages VALUES ('shop', 54, 'm-hhh8w496', 'm-0smm8pc9', 1, 1799042384245, 'd2b64e4167c003a5', 'shop', 'operator', 0);
INSERT INTO messages VALUES ('shop', 55, 'm-9zbmj79t', 'm-9zbmj79t', 0, 1799042384261, 'operator', 'shop', 'd2b64e4167c003a5', 0);
INSERT INTO messages VALUES ('shop', 60, 'm-qznvdt2j', 'm-qznvdt2j', 0, 1799042384322, 'operator', 'shop', 'd2b64e4167c003a5', 0);
INSERT INTO messages VALUES ('shop', 63, 'm-h6yqvw42', 'm-h6yqvw42', 0, 1799042384342, 'operator', 'shop', 'd2b64e4167c003a5', 0);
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
INSERT INTO mailboxes VALUES ('blog', 'f392f3b50b0ef870', 0, 0, 0, 1, NULL, 0);
INSERT INTO mailboxes VALUES ('shop', '02f8ad8279506f2f', 1, 1, 0, 1, NULL, 0);
INSERT INTO mailboxes VALUES ('shop', '86b84ac48e62d082', 0, 0, 0, 0, NULL, 0);
INSERT INTO mailboxes VALUES ('shop', 'd2b64e4167c003a5', 5, 5, 0, 1, NULL, 0);
INSERT INTO mailboxes VALUES ('shop', 'f8b48b02971ea83a', 1, 1, 0, 1, NULL, 0);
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
INSERT INTO deliveries VALUES ('shop', '02f8ad8279506f2f', 1, 'm-shj46nf2', 0, 0);
INSERT INTO deliveries VALUES ('shop', 'd2b64e4167c003a5', 1, 'm-0smm8pc9', 0, 0);
INSERT INTO deliveries VALUES ('shop', 'd2b64e4167c003a5', 2, 'm-9zbmj79t', 0, 0);
INSERT INTO deliveries VALUES ('shop', 'd2b64e4167c003a5', 3, 'm-qznvdt2j', 0, 0);
INSERT INTO deliveries VALUES ('shop', 'd2b64e4167c003a5', 4, 'm-h6yqvw42', 0, 0);
INSERT INTO deliveries VALUES ('shop', 'd2b64e4167c003a5', 5, 'm-shj46nf2', 0, 0);
INSERT INTO deliveries VALUES ('shop', 'f8b48b02971ea83a', 1, 'm-shj46nf2', 0, 0);
INSERT INTO deliveries VALUES ('shop', 'operator', 1, 'm-hhh8w496', 0, 0);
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
INSERT INTO requests VALUES ('m-shj46nf2', 'blog', 'shop', 'open', 1799647184887, NULL, NULL);
CREATE INDEX requests_open ON requests (project, deadline) WHERE state = 'open';
CREATE INDEX requests_by_task ON requests (to_project, task) WHERE task IS NOT NULL;
CREATE TABLE notices (
    project TEXT NOT NULL,
    seq BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    PRIMARY KEY (project, seq)
);
INSERT INTO notices VALUES ('shop', 57, 1799071184280);
CREATE INDEX notices_by_expiry ON notices (project, expires_at);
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
INSERT INTO petitions VALUES ('shop', 'question', 1, 58, 'd2b64e4167c003a5', 'open', NULL, NULL, NULL);
INSERT INTO petitions VALUES ('shop', 'question', 2, 59, 'd2b64e4167c003a5', 'answered', 'm-qznvdt2j', NULL, NULL);
INSERT INTO petitions VALUES ('shop', 'effect', 1, 62, 'd2b64e4167c003a5', 'approved', 'm-h6yqvw42', NULL, 1799045984341);
CREATE INDEX petitions_by_state ON petitions (project, state, actor);
CREATE TABLE access (
    project TEXT NOT NULL,
    host TEXT NOT NULL,
    state TEXT NOT NULL,
    seq BIGINT NOT NULL, 
    PRIMARY KEY (project, host)
);
INSERT INTO access VALUES ('shop', 'gemini', 'denied', 65);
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
    pr BIGINT,
    person TEXT, 
    machine TEXT, 
    pushed TEXT, 
    is_hearsay INTEGER NOT NULL DEFAULT 0, 
    PRIMARY KEY (project, num)
);
INSERT INTO runs VALUES ('shop', 1, 1, 'shop', '/tmp/treadle-release/test_fill_postgresql_0/shop/.git', 'operator', '{"task":1,"title":"Count to one","body":"","context":"","lane":{"command":["sh","-c",". /tmp/treadle-release/test_fill_postgresql_0/scripts/library; cat > \"$SHOP/$TREADLE_RUN.$TREADLE_ROUND.$TREADLE_ROLE\"; . \"$SHOP/$TREADLE_TASK\""],"name":"script"},"reviewers":[{"command":["sh","-c",". /tmp/treadle-release/test_fill_postgresql_0/scripts/library; cat > \"$SHOP/$TREADLE_RUN.$TREADLE_ROUND.$TREADLE_ROLE\"; . \"$SHOP/review\""],"name":"judge"}],"bench":{"checks":{"test":"! git grep --line-number BROKEN -- ''*.txt''"},"setup":null,"copy":[],"env":[],"deadline":3600000,"sandbox":"auto","sandbox_read":[],"sandbox_write":["/tmp/treadle-release/test_fill_postgresql_0/scripts"]},"target":"main","deliver":"local","merge":"auto","rounds":1,"review_bytes":200000,"jobs":4,"attempts":2,"base":"89e972038c23318d26514d0e08ed71485dc48d8b","head":"89e972038c23318d26514d0e08ed71485dc48d8b","tree":"b39766e1b9638fbe23f2b6bd78f33ad52c85caba","branch":null,"pr":null,"touches":[],"exclusive":false,"read_only":false,"gates_only":false,"needs_plan":false,"shared":false,"ci_grace":60000,"criteria":"","rev":1,"hand_in":null,"hand_in_ref":null,"task_checks":[],"hidden_checks":[],"salt":"","reverts":null,"test_files":[],"test_changes":"operator"}', '17cbd683ce790bb7ef80389461985074b5fe53b6bd5b50ad8f674b728d695f8b', 1799042380999, 1799042382058, 1799042381016, 1799042382043, '6b0fe24b65d42f35', 'merged', NULL, 'It is in main as 543ef2475b.', NULL, 3, NULL, 26436, 'treadle/R-0001-count-to-one', '89e972038c23318d26514d0e08ed71485dc48d8b', 'aa6fe09836cb3a9ff1f7223889987bc579b77eca', NULL, 'b39766e1b9638fbe23f2b6bd78f33ad52c85caba', 1, 1, NULL, 1799042381974, 0, '543ef2475bd679801210a1a109bdc90f065d5dfe', '543ef2475bd679801210a1a109bdc90f065d5dfe', NULL, 'home:899a00d5', '899a00d5', NULL, 0);
INSERT INTO runs VALUES ('shop', 2, 2, 'shop', '/tmp/treadle-release/test_fill_postgresql_0/shop/.git', 'operator', '{"task":2,"title":"Count to two","body":"","context":"","lane":{"command":["sh","-c",". /tmp/treadle-release/test_fill_postgresql_0/scripts/library; cat > \"$SHOP/$TREADLE_RUN.$TREADLE_ROUND.$TREADLE_ROLE\"; . \"$SHOP/spent\""],"name":"spent"},"reviewers":[{"command":["sh","-c",". /tmp/treadle-release/test_fill_postgresql_0/scripts/library; cat > \"$SHOP/$TREADLE_RUN.$TREADLE_ROUND.$TREADLE_ROLE\"; . \"$SHOP/review\""],"name":"judge"}],"bench":{"checks":{"test":"! git grep --line-number BROKEN -- ''*.txt''"},"setup":null,"copy":[],"env":[],"deadline":3600000,"sandbox":"auto","sandbox_read":[],"sandbox_write":["/tmp/treadle-release/test_fill_postgresql_0/scripts"]},"target":"main","deliver":"local","merge":"auto","rounds":1,"review_bytes":200000,"jobs":4,"attempts":2,"base":"543ef2475bd679801210a1a109bdc90f065d5dfe","head":"543ef2475bd679801210a1a109bdc90f065d5dfe","tree":"babf99f2c02afb58bcb182578d4c04b9c9c777a2","branch":null,"pr":null,"touches":[],"exclusive":false,"read_only":false,"gates_only":false,"needs_plan":false,"shared":false,"ci_grace":60000,"criteria":"","rev":1,"hand_in":null,"hand_in_ref":null,"task_checks":[],"hidden_checks":[],"salt":"","reverts":null,"test_files":[],"test_changes":"operator"}', '33920f4b4831be410312d011c85aa3f7d4520ba0db0bad4d5901f2e5e4067496', 1799042382187, 1799042382464, 1799042382195, 1799042382454, '845483af5d428b85', 'failed', 'agent_error', 'spent is out of quota, and now paused.', NULL, 3, NULL, 22804, 'treadle/R-0002-count-to-two', '543ef2475bd679801210a1a109bdc90f065d5dfe', '543ef2475bd679801210a1a109bdc90f065d5dfe', NULL, 'babf99f2c02afb58bcb182578d4c04b9c9c777a2', 1, 1, NULL, NULL, 0, NULL, NULL, NULL, 'home:899a00d5', '899a00d5', NULL, 0);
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
INSERT INTO run_events VALUES ('shop', 1, 18);
INSERT INTO run_events VALUES ('shop', 1, 20);
INSERT INTO run_events VALUES ('shop', 2, 23);
INSERT INTO run_events VALUES ('shop', 2, 24);
INSERT INTO run_events VALUES ('shop', 2, 26);
INSERT INTO run_events VALUES ('shop', 2, 28);
CREATE TABLE verdicts (
    project TEXT NOT NULL,
    subject TEXT NOT NULL, 
    recipe TEXT NOT NULL, 
    seq BIGINT NOT NULL,
    PRIMARY KEY (project, subject, recipe, seq)
);
INSERT INTO verdicts VALUES ('shop', 'aa6fe09836cb3a9ff1f7223889987bc579b77eca', '6f721304ebc4e3cd602e615c6f357c46', 11);
INSERT INTO verdicts VALUES ('shop', 'aa6fe09836cb3a9ff1f7223889987bc579b77eca', '0fcc4076a4c8157c03c20fcd0d85df1c', 12);
INSERT INTO verdicts VALUES ('shop', 'aa6fe09836cb3a9ff1f7223889987bc579b77eca', 'bb53b392ce9dd5e1176d1768139dcea0', 13);
INSERT INTO verdicts VALUES ('shop', 'babf99f2c02afb58bcb182578d4c04b9c9c777a2', 'bb53b392ce9dd5e1176d1768139dcea0', 13);
INSERT INTO verdicts VALUES ('shop', 'aa6fe09836cb3a9ff1f7223889987bc579b77eca', '40efb7a34f8f2e14e611cdd3ad5c1b66', 14);
INSERT INTO verdicts VALUES ('shop', 'aa6fe09836cb3a9ff1f7223889987bc579b77eca', 'c98de8c30914d673911ffb899e043566', 17);
INSERT INTO verdicts VALUES ('shop', 'babf99f2c02afb58bcb182578d4c04b9c9c777a2', 'c98de8c30914d673911ffb899e043566', 17);
INSERT INTO verdicts VALUES ('shop', 'a75a66456f695af8e4b1af8a0d0872685dce2d0a89072aa89ac543d865de20fa', '4ffc58c104c00dec6aa4991d4cfc5465', 37);
INSERT INTO verdicts VALUES ('shop', 'a75a66456f695af8e4b1af8a0d0872685dce2d0a89072aa89ac543d865de20fa', '85a48e1e15054caa9a84cf55efc729f2', 38);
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
INSERT INTO launches VALUES ('shop', 1, 1, 1799042381456, 'script', 'write', NULL, NULL, NULL, NULL, 15);
INSERT INTO launches VALUES ('shop', 1, 2, 1799042381890, 'judge', 'review', NULL, NULL, NULL, NULL, 15);
INSERT INTO launches VALUES ('shop', 2, 1, 1799042382412, 'spent', 'write', NULL, NULL, NULL, NULL, 12);
CREATE TABLE paused_lanes (
    project TEXT NOT NULL,
    lane TEXT NOT NULL,
    resumes_at BIGINT NOT NULL,
    PRIMARY KEY (project, lane)
);
INSERT INTO paused_lanes VALUES ('shop', 'spent', 1799044182433);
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
    stop_seq BIGINT,
    beat TEXT, 
    seen_at BIGINT, 
    PRIMARY KEY (project, seq)
);
CREATE TABLE run_logs (
    project TEXT NOT NULL,
    run BIGINT NOT NULL,
    tail TEXT NOT NULL,
    total BIGINT NOT NULL, 
    copied BIGINT NOT NULL, 
    PRIMARY KEY (project, run)
);
INSERT INTO run_logs VALUES ('shop', 1, '[05:59:41] round 1 of 1: script is working
[05:59:41] committed aa6fe09836: 1 file changed
[05:59:41] checking test
$ ! git grep --line-number BROKEN -- ''*.txt''
[05:59:41] judge is reviewing
{"verdict": "pass", "findings": []}
[05:59:42] merged: It is in main as 543ef2475b.
', 275, 275);
INSERT INTO run_logs VALUES ('shop', 2, '[05:59:42] round 1 of 1: spent is working
[05:59:42] failed (agent_error): spent is out of quota, and now paused.
', 114, 114);
CREATE TABLE run_diffs (
    project TEXT NOT NULL,
    run BIGINT NOT NULL,
    base TEXT NOT NULL,
    head TEXT NOT NULL,
    files TEXT NOT NULL,
    stat TEXT NOT NULL,
    patch TEXT NOT NULL,
    is_cut INTEGER NOT NULL, has_uncommitted INTEGER NOT NULL DEFAULT 0, since_approval TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (project, run)
);
INSERT INTO run_diffs VALUES ('shop', 1, '89e972038c23318d26514d0e08ed71485dc48d8b', 'aa6fe09836cb3a9ff1f7223889987bc579b77eca', '["one.txt"]', ' one.txt | 1 +
 1 file changed, 1 insertion(+)
', 'diff --git a/one.txt b/one.txt
new file mode 100644
index 0000000..5626abf
--- /dev/null
+++ b/one.txt
@@ -0,0 +1 @@
+one
', 0, 0, '');
CREATE TABLE tokens (
    digest TEXT PRIMARY KEY, 
    name TEXT NOT NULL,
    owner TEXT NOT NULL, 
    role TEXT NOT NULL,
    projects TEXT, 
    created_at BIGINT NOT NULL,
    revoked_at BIGINT
, expires_at BIGINT, max_idle BIGINT, used_at BIGINT);
INSERT INTO tokens VALUES ('1cb31954b1069c1d3d1aa42ff5cb83a2cf82364fa0e0b6027380a82814dddf26', 'ana', 'ana', 'agent', '["blog"]', 1799042384614, NULL, NULL, 7776000000, 1799042384684);
INSERT INTO tokens VALUES ('e5d5dd51acff80731e45b86ee01a498690d6953496fb1271ab1284da633ff1ee', 'metrics', 'metrics', 'agent', '["blog"]', 1799042384751, 1799042384772, NULL, 7776000000, NULL);
INSERT INTO tokens VALUES ('8585075e0432054ad75150b5cf72253215128e1b839e9a875873bab2aeaf8371', 'contractor', 'contractor', 'agent', '["blog"]', 1799042384804, NULL, 2113538384792, NULL, 1799042384804);
CREATE TABLE logins (
    digest TEXT PRIMARY KEY,
    token TEXT NOT NULL, 
    is_link INTEGER NOT NULL,
    expires_at BIGINT NOT NULL
);
CREATE TABLE memory_files (
    project TEXT NOT NULL,
    name TEXT NOT NULL,
    version BIGINT NOT NULL, 
    size INTEGER NOT NULL, 
    content TEXT NOT NULL,
    PRIMARY KEY (project, name)
);
INSERT INTO memory_files VALUES ('blog', 'ana-note-posts-have-500-words-bb1e.md', 1799042384864, 200, '---
id: "3edeb7c2"
agent: "ana"
platform: "cli"
timestamp: "2027-01-04T05:59:44Z"
type: "note"
tier: "hot"
summary: "Posts have 500 words"
project_id: "blog"
session_id: "sess-5b5fe05d"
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
    versions TEXT NOT NULL, source INTEGER, gone BIGINT, 
    PRIMARY KEY (project, format, task)
)
WITHOUT ROWID 
;
INSERT INTO imports VALUES ('shop', 'beads', 9, 'shop-1', 0, NULL, 0, 0, 'e028bd35330b153bec6af1b425cbfc4ff4dbdf210d4cbb2925cbfc4f0d4cbb2925cbfc4f25cbfc4f25cbfc4f25cbfc4f', 'eddad5be', 1, NULL);
INSERT INTO imports VALUES ('shop', 'beads', 10, 'shop-2', 0, NULL, 0, 0, '09503923330b153bec6af1b425cbfc4ff4dbdf210d4cbb2925cbfc4f84f6b8b025cbfc4f25cbfc4f25cbfc4f25cbfc4f', '57d68a84', 1, NULL);
CREATE INDEX events_allowing ON events (kind) WHERE kind = 'text.allow';
CREATE TABLE tombstones (
    project TEXT NOT NULL,
    format TEXT NOT NULL,
    board INTEGER NOT NULL, 
    id TEXT NOT NULL,
    created BIGINT,
    at BIGINT NOT NULL,
    PRIMARY KEY (project, format, board, id)
)
WITHOUT ROWID 
;
INSERT INTO tombstones VALUES ('shop', 'beads', 0, 'shop-3', NULL, 0);
CREATE TABLE hand_ins (
    project TEXT NOT NULL,
    seq BIGINT NOT NULL,
    task BIGINT NOT NULL,
    actor TEXT NOT NULL, 
    at BIGINT NOT NULL,
    tip TEXT, 
    snapshot TEXT, 
    commits TEXT NOT NULL, 
    PRIMARY KEY (project, seq)
);
INSERT INTO hand_ins VALUES ('shop', 52, 11, 'f8b48b02971ea83a', 1799042384199, '0037bc6c9e862267660b99c1ed2c9406d05cf5df', NULL, '0037bc6c9e86');
CREATE TABLE backup_files (area TEXT, name BLOB, modified INTEGER, content BLOB);
INSERT INTO backup_files VALUES ('settings', X'636F6E6669672E746F6D6C', 1799042379637277500, X'5B636C61696D735D0A6D696E75746573203D2034350A');
INSERT INTO backup_files VALUES ('memory', X'6275696C6465722D7461736B2D636865636B2D7468652D63656E74732D396165612E6D64', 1799042384403101844, X'2D2D2D0A69643A20223132336337303636220A6167656E743A20226275696C646572220A706C6174666F726D3A2022636C69220A74696D657374616D703A2022323032372D30312D30345430353A35393A34345A220A747970653A20227461736B220A746965723A2022686F74220A73756D6D6172793A2022436865636B207468652063656E7473220A70726F6A6563745F69643A202273686F70220A73657373696F6E5F69643A2022736573732D3137633834373433220A7374617475733A20226F70656E220A61737369676E65645F746F3A2022616E61220A2D2D2D0A0A4279204D6F6E6461792E0A');
INSERT INTO backup_files VALUES ('memory', X'6F70657261746F722D6465636973696F6E2D636172742D746F74616C732D6172652D696E74656765722D63656E74732D633766312E6D64', 1799042384388187663, X'2D2D2D0A69643A20223933353464386435220A6167656E743A20226F70657261746F72220A706C6174666F726D3A2022636C69220A74696D657374616D703A2022323032372D30312D30345430353A35393A34345A220A747970653A20226465636973696F6E220A746965723A2022686F74220A73756D6D6172793A20224361727420746F74616C732061726520696E74656765722063656E7473220A70726F6A6563745F69643A202273686F70220A73657373696F6E5F69643A2022736573732D6265353836316335220A746167733A205B22706179225D0A726576697365733A20226F70657261746F723A3362616537393531220A2D2D2D0A0A466C6F6174732064726966742C20696E205A6FC3AB277320636166C3A920746F6F2E0A');
INSERT INTO backup_files VALUES ('memory', X'6F70657261746F722D6465636973696F6E2D636172742D746F74616C732D6172652D696E74656765722D63656E74732D633837642E6D64', 1799042384361899103, X'2D2D2D0A69643A20223362616537393531220A6167656E743A20226F70657261746F72220A706C6174666F726D3A2022636C69220A74696D657374616D703A2022323032372D30312D30345430353A35393A34345A220A747970653A20226465636973696F6E220A746965723A2022686F74220A73756D6D6172793A20224361727420746F74616C732061726520696E74656765722063656E7473220A70726F6A6563745F69643A202273686F70220A73657373696F6E5F69643A2022736573732D3830656432303431220A746167733A205B22706179225D0A2D2D2D0A0A466C6F6174732064726966742E0A');
INSERT INTO backup_files VALUES ('logs', X'73686F702D6565613931652F522D303030312F6C6F67', 1799042382058745337, X'5B30353A35393A34315D20726F756E642031206F6620313A2073637269707420697320776F726B696E670A5B30353A35393A34315D20636F6D6D697474656420616136666530393833363A20312066696C65206368616E6765640A5B30353A35393A34315D20636865636B696E6720746573740A242021206769742067726570202D2D6C696E652D6E756D6265722042524F4B454E202D2D20272A2E747874270A5B30353A35393A34315D206A7564676520697320726576696577696E670A7B2276657264696374223A202270617373222C202266696E64696E6773223A205B5D7D0A5B30353A35393A34325D206D65726765643A20497420697320696E206D61696E20617320353433656632343735622E0A');
INSERT INTO backup_files VALUES ('logs', X'73686F702D6565613931652F522D303030322F6C6F67', 1799042382462745326, X'5B30353A35393A34325D20726F756E642031206F6620313A207370656E7420697320776F726B696E670A5B30353A35393A34325D206661696C656420286167656E745F6572726F72293A207370656E74206973206F7574206F662071756F74612C20616E64206E6F77207061757365642E0A');
COMMIT;
