PRAGMA journal_mode = WAL;
BEGIN;
CREATE TABLE store (
    id TEXT NOT NULL,
    version INTEGER NOT NULL
);
INSERT INTO store VALUES ('4b095fe334122331', 10);
CREATE TABLE projects (
    id TEXT PRIMARY KEY,
    number INTEGER NOT NULL UNIQUE,
    repository TEXT NOT NULL, 
    workflow TEXT, 
    workflow_from TEXT, 
    head_seq BIGINT NOT NULL DEFAULT 0,
    head_hash TEXT NOT NULL DEFAULT ''
, memory_version BIGINT, moved_to TEXT, mover TEXT);
INSERT INTO projects VALUES ('blog', 2, 'blog', NULL, NULL, 10, '849d1a6e4d86ec237ec23302bc8d3b9c73c20da5766b17c3daaac2c28c704c0a', 1798888309116, NULL, NULL);
INSERT INTO projects VALUES ('shop', 1, 'shop', '{"name": "custom", "initial": "todo", "statuses": [{"id": "todo", "label": "todo"}, {"id": "doing", "label": "Being done", "active": true}, {"id": "review", "label": "review"}, {"id": "done", "label": "done", "terminal": true}, {"id": "dropped", "label": "dropped", "terminal": true, "failure": true}], "transitions": {"todo": ["doing", "dropped"], "doing": ["todo", "review", "done"], "review": ["doing", "done"], "done": [], "dropped": []}, "on_claim": "doing", "on_release": "todo", "on_done": "review", "on_merge": "done"}', '/tmp/treadle-release/test_fill_postgresql_0/shop/.git', 60, 'a92e149c22f02a4b7de0baeeb3fead0a93a81147a3f382aae3aac494f4107184', NULL, NULL, NULL);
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
INSERT INTO clones VALUES ('@ana.d0c11da3:/tmp/treadle-release/test_fill_postgresql_0/ana/shop/.git', 'blog', 'blog', '@ana.d0c11da3:/tmp/treadle-release/test_fill_postgresql_0/ana/shop', '/tmp/treadle-release/test_fill_postgresql_0/origin.git', NULL, '{}', NULL, NULL);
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
INSERT INTO events VALUES ('shop', 1, 1, 1798888306366, 'operator', 'operator', 'project.create', NULL, '{}', '3026af31baff1989d93d9923de47cd75fafe72bec87161eec4254d51b1429807', NULL);
INSERT INTO events VALUES ('shop', 2, 1, 1798888306369, 'operator', 'operator', 'project.clone', NULL, '{"repository":"shop"}', '199ca308c17568c7db4136805b81938d0ed4cc69dc2071da5620e890d1c6f7ea', NULL);
INSERT INTO events VALUES ('shop', 3, 1, 1798888306405, 'operator', 'operator', 'project.workflow', NULL, '{"digests":{"definition":"6bdd43bb1e54e3557de991ec43e922fc48379502ed91e75504e8bd955b682bbb"}}', '3dcd571f419b19c65f856d9cbcf132c522af84e86e6cb32617e4ac50813c551c', '{"definition":["795d45d54b826a63b1320fdb","{\"name\": \"custom\", \"initial\": \"todo\", \"statuses\": [{\"id\": \"todo\", \"label\": \"todo\"}, {\"id\": \"doing\", \"label\": \"Being done\", \"active\": true}, {\"id\": \"review\", \"label\": \"review\"}, {\"id\": \"done\", \"label\": \"done\", \"terminal\": true}, {\"id\": \"dropped\", \"label\": \"dropped\", \"terminal\": true, \"failure\": true}], \"transitions\": {\"todo\": [\"doing\", \"dropped\"], \"doing\": [\"todo\", \"review\", \"done\"], \"review\": [\"doing\", \"done\"], \"done\": [], \"dropped\": []}, \"on_claim\": \"doing\", \"on_release\": \"todo\", \"on_done\": \"review\", \"on_merge\": \"done\"}"]}');
INSERT INTO events VALUES ('shop', 4, 1, 1798888306406, 'operator', 'operator', 'task.create', 1, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"abdd9e5c7b509386fffa9ce9daa3ade364f2a33f0ccd8e3c68a7db117665e869","body":"8860454560e266a2e238e0ccb81987b49132f1c944526d9fe7a89c86a8f6a9ec"}}', '10027dc980d7c01f477d83ded3e66b68f4718e8598bc1794b7488808e41a520e', '{"title":["b26445b9d2ded05d1c493693","Count to one"],"body":["df00a7735b0e85d6905ffc79",""]}');
INSERT INTO events VALUES ('shop', 5, 1, 1798888307125, 'operator', 'operator', 'run.stage', NULL, '{"run":1,"task":1,"digest":"a20852730bf8a44cd6aa5f72f3cf651a551417cfecceff36615a7e56567531e6"}', 'c487821fde685812e18a387477213fcfd4c2c44f8ee1db6573fe163c1be2e6f2', NULL);
INSERT INTO events VALUES ('shop', 6, 1, 1798888307128, 'operator', 'operator', 'run.fire', NULL, '{"run":1,"digest":"a20852730bf8a44cd6aa5f72f3cf651a551417cfecceff36615a7e56567531e6"}', '04662fd5ae910944faecbf3a5a9bacde04015784f5417097f3ea278a843e9eb0', NULL);
INSERT INTO events VALUES ('shop', 7, 1, 1798888307131, 'operator', 'operator', 'task.claim', 1, '{"rev":2,"set":{"status":"doing","assignee":"21a66f4669221be0","claimed_at":1798888307131},"from":"todo","holder":"run-1"}', '4c633d4aade6dea88fdf5343cfc6bbb6ea794c64ec2491b6034ec7b6d1c49dda', NULL);
INSERT INTO events VALUES ('shop', 8, 1, 1798888307377, '21a66f4669221be0', 'run-1', 'run.launch', NULL, '{"run":1,"lane":"script","role":"write","epoch":2,"excuse":null,"ended":"exit","status":0}', '7e3a9f4b0b0d44827d6c9daf97f7dc85cd8562d28bf35e02e776ed8c69e3cf31', NULL);
INSERT INTO events VALUES ('shop', 9, 1, 1798888307379, '21a66f4669221be0', 'run-1', 'run.report', NULL, '{"run":1,"round":1,"digests":{"report":"e68e5dc7788e413018b5e9497cdc19272d80c3ccbd6082fcfa9bff2edaa4cc05"}}', 'e94101a183bdce815821b1eef7bfcfb55fa5bb9acc561a9250fc15ba3d8d2231', '{"report":["af0cb51f286377f8e2506de0",""]}');
INSERT INTO events VALUES ('shop', 10, 1, 1798888307422, '21a66f4669221be0', 'run-1', 'run.commit', NULL, '{"run":1,"commit":"8478488a884be2ab501fec6dad424c95a90b6fbc"}', '16e69b672eda5337fdb067ad51cdc3fc1db9cfb020bac7c36c64bcf6ebe7f385', NULL);
INSERT INTO events VALUES ('shop', 11, 1, 1798888307470, '21a66f4669221be0', 'run-1', 'gate.verdict', NULL, '{"run":1,"round":1,"gate":"credentials","commit":"8478488a884be2ab501fec6dad424c95a90b6fbc","outcome":"pass"}', '3ae316539613c9e0ddff705bdd0fa263d45468fd14981877f46ae053877977d5', NULL);
INSERT INTO events VALUES ('shop', 12, 1, 1798888307479, '21a66f4669221be0', 'run-1', 'gate.verdict', NULL, '{"run":1,"round":1,"gate":"diff","commit":"8478488a884be2ab501fec6dad424c95a90b6fbc","outcome":"pass"}', '827863f38cc93873a6d6490ee66f16679bc653dea94806edfe8796c4af19cdf9', NULL);
INSERT INTO events VALUES ('shop', 13, 1, 1798888307522, '21a66f4669221be0', 'run-1', 'gate.verdict', NULL, '{"run":1,"round":1,"gate":"check:test","commit":"8478488a884be2ab501fec6dad424c95a90b6fbc","outcome":"pass","tree":"babf99f2c02afb58bcb182578d4c04b9c9c777a2","sandbox":null}', '07a0bd301dc8450583c1d2ba6465cf47a8637b9c2e9a72276df48f8b4d9ec504', NULL);
INSERT INTO events VALUES ('shop', 14, 1, 1798888307549, '21a66f4669221be0', 'run-1', 'gate.verdict', NULL, '{"run":1,"round":1,"gate":"settings","commit":"8478488a884be2ab501fec6dad424c95a90b6fbc","outcome":"pass"}', '63e258befb0be2cf91519a3a2ed4d972987d92e1327066976e892d2f88d18740', NULL);
INSERT INTO events VALUES ('shop', 15, 1, 1798888307595, '21a66f4669221be0', 'run-1', 'run.launch', NULL, '{"run":1,"lane":"judge","role":"review","epoch":2,"excuse":null,"ended":"exit","status":0}', '12620fb116ada11d2f78cd1da9154204482641dd2b77e219d2ace31bfb910524', NULL);
INSERT INTO events VALUES ('shop', 16, 1, 1798888307603, '21a66f4669221be0', 'run-1', 'gate.verdict', NULL, '{"run":1,"round":1,"gate":"review:judge","commit":"8478488a884be2ab501fec6dad424c95a90b6fbc","outcome":"pass","tree":"babf99f2c02afb58bcb182578d4c04b9c9c777a2"}', 'd08c3a91b14c3dc5ddd2fe2538679b7e2bd08f7267ba64dbfc934c75aa49633d', NULL);
INSERT INTO events VALUES ('shop', 17, 1, 1798888307617, '21a66f4669221be0', 'run-1', 'run.pass', NULL, '{"run":1,"commit":"8478488a884be2ab501fec6dad424c95a90b6fbc"}', '4a5b4959ce8f5a8df5bfe3cfa28c5a5499c1a001a71b1e94c07fe1cbda7dd50b', NULL);
INSERT INTO events VALUES ('shop', 18, 1, 1798888307619, '21a66f4669221be0', 'run-1', 'task.move', 1, '{"rev":3,"set":{"status":"review"},"from":"doing"}', '138ae8b71a4862fda00371ef7b978ec6261c4f7606ab304721484ffee7e7c48c', NULL);
INSERT INTO events VALUES ('shop', 19, 1, 1798888307668, '21a66f4669221be0', 'run-1', 'run.receipt', NULL, '{"run":1,"task":1,"digest":"a20852730bf8a44cd6aa5f72f3cf651a551417cfecceff36615a7e56567531e6","state":"merged","reason":null,"base":"9c3ea078ecae007d7e1ec36c783eba8dab2fc0b8","head":"8478488a884be2ab501fec6dad424c95a90b6fbc","merged":"4116dfaf1c49e8d2b7059ca670fc67cf4dfb1be3","pr":null,"round":1,"seconds":0,"input_tokens":null,"output_tokens":null,"cost_usd":null,"digests":{"detail":"9df9e836696850dd6b60cfb8aa558497c154ac0c2357a245014dec09339d9534"}}', '08723deb8ba23d91975f07421add8e5cb1e95a07078403639dcc9aadee8140c5', '{"detail":["0314934107eeee3ce1f66cc3","It is in main as 4116dfaf1c."]}');
INSERT INTO events VALUES ('shop', 20, 1, 1798888307670, '21a66f4669221be0', 'run-1', 'task.merge', 1, '{"rev":4,"set":{"status":"done","branch":"treadle/R-0001-count-to-one","assignee":null,"claimed_at":null},"from":"review","former":"run-1","digests":{"why":"887d273c37e4ad5f1ae0863fa63c5b8a8f49e5b29b8d915cea4caa82507cac60"}}', 'b118262b120255cfef5a5c7c7a8ff63682ec538ea3442b77a21be67f351355a3', '{"why":["cc2daa15ffcb0f6034b16765","R-0001 merged"]}');
INSERT INTO events VALUES ('shop', 21, 1, 1798888307718, 'operator', 'operator', 'task.create', 2, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"3db9c47b7fec4c12b89cbacb8292cb9cdaea8e600924edeb985816c3252dede8","body":"a1e760b718ceadae39324d9d96fcc23c8fb548de71218d39e1ff76be938900a6"}}', 'b7136d6a41c32525cdf107c3c887aacde7276d20a6b2b62f5b81e239262af69c', '{"title":["2e884458d138aff8dcb41447","Count to two"],"body":["652e9277cad45be02564bb1d",""]}');
INSERT INTO events VALUES ('shop', 22, 1, 1798888307761, 'operator', 'operator', 'run.stage', NULL, '{"run":2,"task":2,"digest":"52210e907ce6f440e963e3613b7a1a8c3423dc9433fa2b53e551fc1dbf16d039"}', '1db67e2dc4854c6659b3023acf7d0d3cc677965141ee036461686a2a186d4e1f', NULL);
INSERT INTO events VALUES ('shop', 23, 1, 1798888307764, 'operator', 'operator', 'run.fire', NULL, '{"run":2,"digest":"52210e907ce6f440e963e3613b7a1a8c3423dc9433fa2b53e551fc1dbf16d039"}', '2a60fea65aa63a0c95c509ad46f4b587e2f3585bf90793cd142bdc94b8661096', NULL);
INSERT INTO events VALUES ('shop', 24, 1, 1798888307768, 'operator', 'operator', 'task.claim', 2, '{"rev":2,"set":{"status":"doing","assignee":"93538c08575f2f7f","claimed_at":1798888307767},"from":"todo","holder":"run-2"}', 'f711581d7a683261145f671774f2985ebc6a910325756568ba294bb822d5e79c', NULL);
INSERT INTO events VALUES ('shop', 25, 1, 1798888307903, '93538c08575f2f7f', 'run-2', 'run.launch', NULL, '{"run":2,"lane":"spent","role":"write","epoch":2,"excuse":"quota","ended":"exit","status":75}', '65adc4df2271478eb2804be736cf4ea0dd6f673fd2f19de4fc6516b1cbfc1042', NULL);
INSERT INTO events VALUES ('shop', 26, 1, 1798888307904, '93538c08575f2f7f', 'run-2', 'lane.pause', NULL, '{"lane":"spent","resumes_at":1798890107904}', '4355c08b2be77a61a50e875a69a828704ac27281412ad7988c37ac43477dbdd6', NULL);
INSERT INTO events VALUES ('shop', 27, 1, 1798888307912, '93538c08575f2f7f', 'run-2', 'run.receipt', NULL, '{"run":2,"task":2,"digest":"52210e907ce6f440e963e3613b7a1a8c3423dc9433fa2b53e551fc1dbf16d039","state":"failed","reason":"agent_error","base":"4116dfaf1c49e8d2b7059ca670fc67cf4dfb1be3","head":"4116dfaf1c49e8d2b7059ca670fc67cf4dfb1be3","merged":null,"pr":null,"round":1,"seconds":0,"input_tokens":null,"output_tokens":null,"cost_usd":null,"digests":{"detail":"c3e6b5bfa9ab15cd5651f141a275731122db4759818b9ae8e8fca9d62f8e0531"}}', '8b44fdbff79a5d9dcb86b4567e54fcaa96137c5faeeec9106b9de707f9d41198', '{"detail":["73c40970698638dc7f21ac07","spent is out of quota, and now paused."]}');
INSERT INTO events VALUES ('shop', 28, 1, 1798888307914, '93538c08575f2f7f', 'run-2', 'task.release', 2, '{"rev":3,"set":{"status":"todo","assignee":null,"claimed_at":null},"from":"doing","former":"run-2","digests":{"why":"c78c264fcb2fe890f56e077bdfadb71083e238867fc5f90f9c68c9f37a7dcd9b"}}', '5900a08a04ea31426244fc108ac44e92324b42a08dbd83e8f26dd1307dcf25cc', '{"why":["a3c88378793990d1d4164d6f","R-0002 failed: agent_error"]}');
INSERT INTO events VALUES ('shop', 29, 1, 1798888307947, 'operator', 'operator', 'task.create', 3, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":["pay"],"after":[]},"digests":{"title":"3544ffdbf9775b59cd1a2e89ad6b08a493d406b9fbe04c78a3e14db809a9cf27","body":"acf4c93f583370a020361cd02a615d673ac991efbd9f3ca1393d543b69b55720"}}', '926e72931c7a63f0ba8ee60f532e054c2efab8321376b9913c66476cf65becd9', '{"title":["dc93e2815b00c93f634009c4","Repair the checkout"],"body":["67bdc33875e2c41459a13d3a","Zoë''s café 🙂\n\n    indented"]}');
INSERT INTO events VALUES ('shop', 30, 1, 1798888307955, 'operator', 'operator', 'task.create', 4, '{"rev":1,"set":{"status":"todo","priority":1,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[3]},"digests":{"title":"a0c0316be8b5945d7a5eec1edada1dd9741132c43fcc87af36cd45de01806d4e","body":"dea817394990eeb9b59da6430d0f1d0bc53256ab6cdcee72b99f5844ab12a3a5"}}', '88ca83a7fa46d12279458c0a4101019caa1f8859c13671058e249ab59f24838c', '{"title":["d1f02ac335adbae81565dbe5","Announce it"],"body":["6d1ffb20355d805e4f6d87c9",""]}');
INSERT INTO events VALUES ('shop', 31, 1, 1798888307960, 'operator', 'operator', 'task.create', 5, '{"rev":1,"set":{"status":"todo","priority":2,"parent":3,"source":null,"pr":null,"branch":null,"band":null,"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"2c51b768be4aede2adeaa77f7bd628193d1e161368635601037072756f8b51c0","body":"1a3ba15cffcb164a19df7ab478b0b010726ee7dd3468888a9f9fa51b857c5fec"}}', '9caaba808dd5f4eb8953335b38b509aabe63e230720cb29897e505f5e68537f8', '{"title":["b3e3bff2537bfd854c934f51","Round the tax"],"body":["3fe5c53642b475fbe1179501",""]}');
INSERT INTO events VALUES ('shop', 32, 1, 1798888307964, 'operator', 'operator', 'task.create', 6, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"838a86fc6707d204244ec86823af447cbc4eacc0c8750b398b2d72c8954d4b4d","body":"837d6580d44182aae3eb8748cf046783b97eeda3dfa2cd093003379dd118afe8"}}', '8afee9d2b48396184fc4fc611ab9a4a7a6af0e6ef0fb901b9a6608d0cd0fae52', '{"title":["1182892df770c454d47e73c7","Take cheques"],"body":["f6e7de3c99bce518b688f665",""]}');
INSERT INTO events VALUES ('shop', 33, 1, 1798888307968, 'operator', 'operator', 'task.move', 6, '{"rev":2,"set":{"status":"dropped"},"from":"todo"}', '71f59d0c83682e01494a63c44446a87288922775c24b209b929cb25a70e9965c', NULL);
INSERT INTO events VALUES ('shop', 34, 1, 1798888307973, 'operator', 'operator', 'task.create', 7, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":"now","assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"0bc06873c24f88b394e0508abb72b6c4a45967877dedae657ed6f6af0a9f5060","body":"fd37634b2bda65a1fc48e969760c841b866078d7dac2aca13778c2ef03b03bb1"}}', '8c59b84bcfa2c560223f031d39c9dfb296a3aa58d06e39321df64c0e96a6c1a7', '{"title":["7cae5fe99b2a699eaa4639a6","Passkeys"],"body":["abc6af2eda08d97a8359bc65","Sign in without a password"]}');
INSERT INTO events VALUES ('shop', 35, 1, 1798888307994, 'operator', 'operator', 'plan.submit', NULL, '{"id":"T-0007","plan":"a75a66456f695af8e4b1af8a0d0872685dce2d0a89072aa89ac543d865de20fa","digests":{"plan":"6d58adfada58645e1aa8b68f4cdea9aaf2fff4676fd856cc7c8e9fd3b717ba0a"}}', '1a3bf67575d65e52e02af7f7f2a08160f0fb98a3fba0bda96052c3ba27de0962', '{"plan":["a83673d48857aeb2541042c4","1. Store credentials.\n"]}');
INSERT INTO events VALUES ('shop', 36, 1, 1798888308067, 'operator', 'operator', 'gate.verdict', NULL, '{"gate":"judge","plan":"a75a66456f695af8e4b1af8a0d0872685dce2d0a89072aa89ac543d865de20fa","outcome":"pass","id":"T-0007","tries":1,"cost_usd":null}', '5351a3914c5cf65d8e518e20a6d333daedec11e9c16dea272b8065a0330114e2', NULL);
INSERT INTO events VALUES ('shop', 37, 1, 1798888308069, 'operator', 'operator', 'gate.verdict', NULL, '{"gate":"plan","plan":"a75a66456f695af8e4b1af8a0d0872685dce2d0a89072aa89ac543d865de20fa","outcome":"pass","id":"T-0007","seats":[36],"round":1,"is_last":false}', '60ccd38b8e0d435a8f263aa864a2b40ac1f0d62b34f1f50181fcf324b56ce854', NULL);
INSERT INTO events VALUES ('shop', 38, 1, 1798888308074, 'operator', 'operator', 'task.create', 8, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"a507ad720302914f27bcfd257ea44fdb3f8fd70b5813046f9e68cdf1761839ac","body":"fb14b7aa6ee5ce5f4e3754a07b9fcce21dd3cba1439f42d9ed115d4cc93af3c9"}}', '9bede31288d5ba15e8bc5ecf01f9df153ba7115b3451a5d3d6ae2c6cf9d38b3f', '{"title":["705e22ad1ea802b11c9bbdc3","Tidy the login"],"body":["df4fc9116cf1f8cd55902e12",""]}');
INSERT INTO events VALUES ('shop', 39, 1, 1798888308088, 'ddde6a1829f0de3e', 'builder', 'task.claim', 5, '{"rev":2,"set":{"status":"doing","assignee":"ddde6a1829f0de3e","claimed_at":1798888308088,"repository":"shop","touches":["src/**"]},"from":"todo","holder":"builder"}', 'dbc36e3847918bb96e1f8528d05c3722968bd0348819505e0a67faea7293b642', NULL);
INSERT INTO events VALUES ('shop', 57, 1, 1798888308901, 'ddde6a1829f0de3e', 'builder', 'effect.open', NULL, '{"num":1,"effect":"publish","digests":{"target":"242682a2898666a04a22cfdff5a61c35c31b8f79ecffa8add2169f0a01b458f5"}}', 'c59203875df0f8e0496dda36d5275b8b2a93cb8da8f0f15050c39340a5fcc6e9', '{"target":["b95c3d07fa329f0e9766cdb6","the price list"]}');
INSERT INTO events VALUES ('shop', 40, 1, 1798888308095, 'ddde6a1829f0de3e', 'builder', 'task.handoff', 5, '{"rev":3,"set":{},"digests":{"note":"4ec4fa76013bedbbe48d8e0b486692e4efc3e9c115a071dafb3ce04c363710db","handoff":"dfa115e94ed3bebdc1f78d834fab0ed15eadc6f598a5bded31b42a2a69bf11f0"}}', '741ab84d3b743325cf0ed25f2bbb7abb9ff98aa3e9c68594b07d23e983e00066', '{"note":["3027d6d952380261ef51068f","Halves go to the even cent"],"handoff":["fd8b9dbcc82c06c7e715346a","rounding"]}');
INSERT INTO events VALUES ('shop', 41, 1, 1798888308112, 'operator', 'operator', 'task.import', 9, '{"rev":1,"set":{"status":"todo","priority":0,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"times":{"created_at":1798888308111,"updated_at":1798888308111},"import":"beads","digests":{"title":"21068d33e9ab5cfe432dac7115718fee6bab9f1c9e8b9e2df284a07090f34617","body":"aca57bbfbdb81d878d17135dde721025bedb486d5bf8fb384e2ef52e636840b5","past":"a53899f11f509bf1f6de54c032b46b1e8de7a1ffca01cfe6fb3517760f0e202e"}}', '7cd5ceb80d809505fb658f571b7d5fa47ab4203f16a22f6ccf9f5a78da0a6a16', '{"title":["5b08ab312e20938e139a133c","Gift cards"],"body":["4ea3b4b6967c9398850f3b54",""],"past":["9af0cb5010e6be400393b643","[{\"action\":\"create\",\"at\":1798888308111,\"by\":\"unknown\",\"rev\":1}]"]}');
INSERT INTO events VALUES ('shop', 42, 1, 1798888308112, 'operator', 'operator', 'task.import', 10, '{"rev":1,"set":{"status":"todo","priority":0,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[9]},"times":{"created_at":1798888308111,"updated_at":1798888308111},"import":"beads","digests":{"title":"b887ea3c5681cbdd6a7f1341348a5d9433f7a3870d6a848970fa3640abe171d7","body":"c993f41b8e7533b1df7184f597b0ade34ed850f903f1688e03730527c266558d","past":"143aba0b63a1c44bd756da5535feef8ad0271816275deb70915061a8ba51d39d"}}', 'ded474633c7c4aa1ff52b35493303cebd96d2fb637b1d0920b2610a94b6999b0', '{"title":["b6f5b1f71806b1aa0b9a8b5c","Gift wrap"],"body":["1f930d6f812207477e38fd14",""],"past":["e90cafdcb66ef12a6aacc97d","[{\"action\":\"create\",\"at\":1798888308111,\"by\":\"unknown\",\"rev\":1}]"]}');
INSERT INTO events VALUES ('shop', 43, 1, 1798888308535, 'f5d40fdce53a792f', 'claude-1', 'task.claim', 3, '{"rev":2,"set":{"status":"doing","assignee":"f5d40fdce53a792f","claimed_at":1798888308535,"minutes":45,"repository":"shop","touches":["src/cart.py"]},"from":"todo","holder":"claude-1"}', '3f5fe0ddf99a87d4d97d5f0c5794fce4713b38710d178b0ed26aae8448b08c3b', NULL);
INSERT INTO events VALUES ('shop', 44, 1, 1798888308608, '22583a1295d79990', 'codex-1', 'task.claim', 8, '{"rev":2,"set":{"status":"doing","assignee":"22583a1295d79990","claimed_at":1798888308607,"minutes":45,"repository":"shop","touches":["src/auth/**"],"exclusive":true},"from":"todo","holder":"codex-1"}', '1de2e6b93b4896c05e701c4ecd33df2fb94ea19f28de48bd0781e514bc4ccbe0', NULL);
INSERT INTO events VALUES ('shop', 45, 1, 1798888308793, 'f5d40fdce53a792f', 'claude-1', 'agent.report', NULL, '{"digests":{"stage":"5ebaf4ba9fdd2d3dd401bd7c65d3eaf0b928f6b8ce6f2d17f122b8ce3d8a8527","note":"33deeed70fe0fc50c57ae4b0d4d63cd365873601369b64974ad076ae8ba0302b"}}', 'da61a6872bbed7b933c3b10898787c33ec86694b5fcc1be261a9547ce984b443', '{"stage":["504726b7d2b16fed8454355e","testing"],"note":["dc86e8f927df85932426cb3d","Nearly there"]}');
INSERT INTO events VALUES ('shop', 46, 1, 1798888308819, 'f5d40fdce53a792f', 'claude-1', 'rotation.open', NULL, '{"id":"H-0001","host":"claude","claims":["T-0003"],"runs":[],"session":"claude:d0fc89e9-e19c-47d9-90e1-5f47ee638db5","orchestrates":true,"digests":{"goal":"a6c25fe2a982d96a4557dc4da0d99b564f23a8657b09cef3399723282dc56270","remaining":"1860d43587b7329d2608925bc02366a9c4b7a25d78f7e84e1734a72bc2071129","step1":"74fdb393e1d3098e819f03c5dd4ea0ed99f8c0aa6c17ef3740dad7e0d6300c60"}}', '408b492ec1384c16ef75e81077cc724691d40f1d6f5b3ca13fa0506cc5a084f0', '{"goal":["90fef1003e8d67a50dbbb381","Refunds"],"remaining":["9d50b69d7fb4453c8e0f6dd2","The tests"],"step1":["5f808aef31409b9ec85dd757","Merge"]}');
INSERT INTO events VALUES ('shop', 47, 1, 1798888308842, '22583a1295d79990', 'codex-1', 'task.release', 8, '{"rev":3,"set":{"status":"todo","assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false},"from":"doing","former":"codex-1","digests":{"why":"93d6d73cc0db07475c28e460670dee847786c88565c8acfbb9bfacb69263265f"}}', 'f1b5b5cdb7182dc3628a6fe8514f4a74573b77b8ea268890fc283ffda69fc7fb', '{"why":["4ed3edc1d1335cd952c075b3","the session ended"]}');
INSERT INTO events VALUES ('shop', 48, 1, 1798888308858, 'operator', 'operator', 'mail.send', NULL, '{"id":"m-6sh9kzde","thread":"m-6sh9kzde","to_project":"shop","to_actor":"ddde6a1829f0de3e","kind":"message","to":"@builder","reply_to":null,"digests":{"body":"04ba3b2abd9275b7a6bd41f6b4039a24ed26b3941a0aedd730a45a83e6dc242c"}}', '762904dc4a6350a086085e7a8481f4df1d712b3bfb54efddb2aa96d5751d960b', '{"body":["c3cd9acf7e15b0544a1f8c6b","Mind the tax"]}');
INSERT INTO events VALUES ('shop', 49, 1, 1798888308869, 'ddde6a1829f0de3e', 'builder', 'mail.send', NULL, '{"id":"m-gww2gb9h","thread":"m-6sh9kzde","to_project":"shop","to_actor":"operator","kind":"message","to":"@operator","reply_to":"m-6sh9kzde","digests":{"body":"d9a7d8c1659ca52d32e913ab61d641d9a3ec6e244be9e88fd26fa042353f50cf"}}', '5c4c0c6bddd6c64fbb056e34a94bfa78db925c541400f1a697050b83857b9fd1', '{"body":["1fc4c6e1de39b7bf898d5d37","I will"]}');
INSERT INTO events VALUES ('shop', 51, 1, 1798888308878, 'operator', 'operator', 'text.redact', NULL, '{"event":50}', '8784f0e4d26d93c2e83126d48da7bc43a7cf969efc658725ec3fad3a82aa0c73', NULL);
INSERT INTO events VALUES ('shop', 50, 1, 1798888308874, 'operator', 'operator', 'mail.send', NULL, '{"id":"m-rm3rh0xe","thread":"m-rm3rh0xe","to_project":"shop","to_actor":"ddde6a1829f0de3e","kind":"message","to":"@builder","reply_to":null,"digests":{"body":"f376b3ad82bee740dffb7fba5cc7fa3fbfe43d12e3e3551b8a8d23eb67027574"}}', '60c517f29be6ddc65f13e35023824e84faf35243133051289a8c70d6f48f6e27', '51');
INSERT INTO events VALUES ('shop', 52, 1, 1798888308881, 'ddde6a1829f0de3e', 'builder', 'notice.post', NULL, '{"expires_at":1798917108881,"digests":{"notice":"e82eaeafedb1ce808880f7d600bef20dd825029249edb5ed67ddc5be61d997e6"}}', 'aef5ba7fa1b1cbdf3adafdb69e92abe66f9bd1ba64f7446412b6030a32e7a001', '{"notice":["aa6fb8b9deaba5ebb32614f8","Frozen on Friday"]}');
INSERT INTO events VALUES ('shop', 53, 1, 1798888308886, 'ddde6a1829f0de3e', 'builder', 'question.open', NULL, '{"num":1,"blocks":[4],"digests":{"question":"786b3699158bbf23ff1314125c21315f456efadcd0f91bf5eecc6ed77761586f","option0":"d21dc2038a8bfaba79abe6eb9b8fb16cba4d4ab9cfd417e17f646994a747df44","option1":"376377d71675aec86b2c84c783dc650112480d54edcf40e9d360454c5b9f763d"}}', 'b3b1019767c5dbff522882e7fb131c199b23159779640678ed2fcd91296db85f', '{"question":["3ed9e0612704aceb314399c6","Which bank?"],"option0":["c399eec5b1d62a1c31b17dca","North"],"option1":["8eacb591e03b4b08ce6200ac","South"]}');
INSERT INTO events VALUES ('shop', 54, 1, 1798888308891, 'ddde6a1829f0de3e', 'builder', 'question.open', NULL, '{"num":2,"blocks":[],"digests":{"question":"e15e2f82b1e476269d2af3340b5f400253c7bae2cc104d19f0fe7a50d03082d0"}}', '3a62fc735fd6488f2d8571cbbff67dc8448fd179fc935ab299fbcda1468ca9fd', '{"question":["e17c9bb5bd5dbf9c3109ae5a","Which currency?"]}');
INSERT INTO events VALUES ('shop', 55, 1, 1798888308897, 'operator', 'operator', 'mail.send', NULL, '{"id":"m-575sx3ym","thread":"m-575sx3ym","to_project":"shop","to_actor":"ddde6a1829f0de3e","kind":"answer","to":"@builder","reply_to":null,"digests":{"body":"5d8b8bd47f074ead1408f5e581d6ab6963abea81e12bfe1b06b4628a506d5ba8","subject":"bb085a416ce4e7b59b86bd7508e109a75e7b90a363b1afbf409b6f3fcc7f6f9e"}}', '9d01f181f948a2002f18bc9d88a62be960c783174cf36fa9a5bbb67f8d131c0e', '{"body":["b610b8c326072c25def345dc","Euros"],"subject":["2dee4b75e8bb6f57aa324b5d","Q-0002 answered: Which currency?"]}');
INSERT INTO events VALUES ('shop', 56, 1, 1798888308897, 'operator', 'operator', 'question.answered', NULL, '{"num":2,"reply":"m-575sx3ym","chosen":null}', '3a0d9fe0501bc6bcd9fcbf11a44d003dc9eeee8b97b146e6de93eea512b34e6d', NULL);
INSERT INTO events VALUES ('shop', 58, 1, 1798888308904, 'operator', 'operator', 'mail.send', NULL, '{"id":"m-jth842g4","thread":"m-jth842g4","to_project":"shop","to_actor":"ddde6a1829f0de3e","kind":"answer","to":"@builder","reply_to":null,"digests":{"body":"cba81d5df090720a0a1e48ee2f10f4211589daf03d158042b39238d2bff90db9","subject":"b10582639c306cda3deaf802128f2c0a170d7edcc2b8fb45d2a68c65ebb2c0fa"}}', 'd7c15644234c4c7ce044340d264dc7075a68dd11fae38d1d9539793bc22b3693', '{"body":["a24ec1f32b9883a75827820e","builder may publish the price list, once, until 2027-01-02T12:11:48.904Z. This message is not the grant: make the same request again, and go ahead only if that succeeds."],"subject":["1417072567641e8687695442","E-0001 approved"]}');
INSERT INTO events VALUES ('shop', 59, 1, 1798888308905, 'operator', 'operator', 'effect.approved', NULL, '{"num":1,"reply":"m-jth842g4","expires_at":1798891908904}', '695a96b1bed09a305e258c125e24b23e2ddb9b58ccafb3a68e026bba88da1a55', NULL);
INSERT INTO events VALUES ('shop', 60, 1, 1798888308908, 'operator', 'operator', 'access.denied', NULL, '{"host":"gemini"}', 'a92e149c22f02a4b7de0baeeb3fead0a93a81147a3f382aae3aac494f4107184', NULL);
INSERT INTO events VALUES ('blog', 1, 1, 1798888308968, 'operator', 'operator', 'project.create', NULL, '{}', 'fb7ea94784628ac68f1fe029da3e60c0a7a47ed5279ec9f7f87859f2745a6592', NULL);
INSERT INTO events VALUES ('blog', 2, 1, 1798888308971, 'operator', 'operator', 'project.clone', NULL, '{"repository":"blog"}', 'b36a4be47cf82e4397e129098707bc145954f7f902cffb3e0691423a58c3697b', NULL);
INSERT INTO events VALUES ('blog', 3, 1, 1798888309040, 'operator', 'operator', 'token.create', NULL, '{"id":"ana","owner":"ana","role":"agent"}', 'e2169aff13d3ae71c77164ab68042fb6b92dab1bbaf907c1089eecc69526bbca', NULL);
INSERT INTO events VALUES ('blog', 4, 1, 1798888309061, 'f82d2f223e05c063', 'ana', 'project.clone', NULL, '{"repository":"blog","token":"ana"}', 'e3185ccf7cbbb8035e61e3e10bdca17f85d95f9b70c45095adf073c9861bb444', NULL);
INSERT INTO events VALUES ('blog', 5, 1, 1798888309083, 'operator', 'operator', 'token.create', NULL, '{"id":"metrics","owner":"metrics","role":"agent"}', 'a9dd0393602f579097161b91b81da191d50675f27375248aab0f74e12b85f746', NULL);
INSERT INTO events VALUES ('blog', 6, 1, 1798888309089, 'operator', 'operator', 'token.revoke', NULL, '{"id":"metrics"}', '277a16d9338a5b057d16e49ca71f947f9ce4577ab95e44801771ef9dc0b0fa45', NULL);
INSERT INTO events VALUES ('blog', 7, 1, 1798888309096, 'operator', 'operator', 'token.create', NULL, '{"id":"contractor","owner":"contractor","role":"agent"}', 'e588e587a688abdb5626790069c73e8fcb08b2b104c1d6466f20f90b8e31c137', NULL);
INSERT INTO events VALUES ('blog', 8, 1, 1798888309106, 'f82d2f223e05c063', 'ana', 'task.create', 1, '{"rev":1,"set":{"status":"backlog","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"fd3b7b566ecb127481e1cf48c0669c30914dac9dd0527d05464720070584e4e9","body":"402cc3da8dfea66fa9b5a24b9379d05feeee2af4fa2d4d320a3d82d4c0b1b58f"},"token":"ana"}', '380b02e634bd793de9083c657e243164e44c4e0c97c2021687476c92d1da381c', '{"title":["ac5adcf4c54bae66f46fdcb4","Write about the checkout"],"body":["fc601f7c3deb04a85c6cd25c",""]}');
INSERT INTO events VALUES ('blog', 9, 1, 1798888309116, 'f82d2f223e05c063', 'ana', 'memory.write', NULL, '{"id":"ana:ba4801fd","token":"ana"}', '24d5b6bad5b3ca73faa8d47c35201ae6551f050fe6646b3a6df9f8bb1721f102', NULL);
INSERT INTO events VALUES ('blog', 10, 1, 1798888309124, 'operator', 'operator', 'mail.send', NULL, '{"id":"m-w2s50xh2","thread":"m-w2s50xh2","to_project":"shop","to_actor":null,"kind":"request","to":"project:shop","reply_to":null,"digests":{"body":"6bfa1437ee5895ca3439836591cb7461f14e12552721545d7f23a3d859b07267"}}', '849d1a6e4d86ec237ec23302bc8d3b9c73c20da5766b17c3daaac2c28c704c0a', '{"body":["ff8493c1e716dad19b0f5e79","Send us the prices"]}');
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
INSERT INTO results VALUES ('shop', 'operator', 'task_add', 'once', 'ca66271b2b859d36e1a05df11bd9b335635ae51ade8b89ff0e155a0c0835394a', '{"id": "T-0004", "title": "Announce it", "status": "todo", "assignee": null, "rev": 1, "priority": 1, "ready": false, "after": ["T-0003"], "blocked_by": ["T-0003"], "waits_for": [], "parent": null, "band": null, "labels": [], "source": null, "pr": null, "branch": null, "claim": null, "created": "2027-01-02T11:11:47.955Z", "updated": "2027-01-02T11:11:47.955Z"}', NULL);
INSERT INTO results VALUES ('blog', 'f82d2f223e05c063', 'task_add', 'retry-9fd16badbe10132a5db4c9c7', 'ba669fd142c6d170d78222aa1e0abf1b98ecc3b0a9737d9f63b0ac62d36b5a4e', '{"id": "T-0001", "title": "Write about the checkout", "status": "backlog", "assignee": null, "rev": 1, "priority": 2, "ready": true, "after": [], "blocked_by": [], "waits_for": [], "parent": null, "band": null, "labels": [], "source": null, "pr": null, "branch": null, "claim": null, "created": "2027-01-02T11:11:49.106Z", "updated": "2027-01-02T11:11:49.106Z"}', 1798974709109);
INSERT INTO results VALUES ('blog', 'f82d2f223e05c063', 'memory_write', 'retry-96eb14224c4b69911bb0de5a', '751a02eb1225229ebd74f1f5251880506cc82b319de50c41a713b01ae5c13b1e', '"ana:ba4801fd"', 1798974709116);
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
INSERT INTO actors VALUES ('operator', 'operator', 'operator', 0, NULL, NULL, 0, 1798888306363, 'gone', 15544577, 0, NULL, NULL, NULL, '', NULL);
INSERT INTO actors VALUES ('21a66f4669221be0', 'run-1', 'run-1', 1, 'run:', NULL, 1, 1798888307299, 'gone', 15545513, 1, NULL, NULL, NULL, '', NULL);
INSERT INTO actors VALUES ('93538c08575f2f7f', 'run-2', 'run-2', 1, 'run:', NULL, 1, 1798888307830, 'gone', 15546044, 1, NULL, NULL, NULL, '', NULL);
INSERT INTO actors VALUES ('ddde6a1829f0de3e', 'builder', 'builder', 0, NULL, NULL, 0, 1798888308082, 'gone', 15546296, 0, NULL, NULL, NULL, '', NULL);
INSERT INTO actors VALUES ('f5d40fdce53a792f', 'claude-1', 'claude-1', 1, 'claude:d0fc89e9-e19c-47d9-90e1-5f47ee638db5', 'gone|19335|gone+1554632', 0, 1798888308501, 'gone', 15546715, 0, 'orchestrator', '/tmp/treadle-release/test_fill_postgresql_0/d0fc89e9-e19c-47d9-90e1-5f47ee638db5.jsonl', NULL, '', NULL);
INSERT INTO actors VALUES ('22583a1295d79990', 'codex-1', 'codex-1', 1, 'codex:f436ad41-53ff-415e-9eb6-741c7b20e650', NULL, 0, 1798888308572, 'gone', 15546786, 1, NULL, NULL, NULL, '', NULL);
INSERT INTO actors VALUES ('f82d2f223e05c063', 'ana', 'ana', 0, NULL, NULL, 0, 1798888309066, '', 15547280, 0, NULL, NULL, NULL, 'ana', NULL);
INSERT INTO actors VALUES ('acd4bf1f046cea41', 'metrics', 'metrics', 0, NULL, NULL, 0, 1798888309082, 'gone', 15547296, 0, NULL, NULL, NULL, 'metrics', NULL);
INSERT INTO actors VALUES ('c7959d9379570dbd', 'contractor', 'contractor', 0, NULL, NULL, 0, 1798888309096, 'gone', 15547309, 0, NULL, NULL, NULL, 'contractor', NULL);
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
INSERT INTO sessions VALUES ('claude:d0fc89e9-e19c-47d9-90e1-5f47ee638db5', 'f5d40fdce53a792f');
INSERT INTO sessions VALUES ('codex:f436ad41-53ff-415e-9eb6-741c7b20e650', '22583a1295d79990');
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
INSERT INTO presence VALUES ('shop', 'ddde6a1829f0de3e', '/tmp/treadle-release/test_fill_postgresql_0/shop', 'main', 1798888308083, NULL, NULL, 0);
INSERT INTO presence VALUES ('shop', '22583a1295d79990', '/tmp/treadle-release/test_fill_postgresql_0/side', 'side', 1798888308573, NULL, NULL, 1798888308573);
INSERT INTO presence VALUES ('shop', 'f5d40fdce53a792f', '/tmp/treadle-release/test_fill_postgresql_0/shop', 'main', 1798888308502, 45, NULL, 1798888308502);
INSERT INTO presence VALUES ('blog', 'f82d2f223e05c063', NULL, NULL, 1798888309105, NULL, NULL, 0);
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
INSERT INTO tasks VALUES ('shop', 1, 4, 1798888306406, 1798888307670, 'done', 2, NULL, NULL, NULL, 'treadle/R-0001-count-to-one', NULL, NULL, NULL, NULL, '[]', 0, 'Count to one', '', NULL, 'done  -1:');
INSERT INTO tasks VALUES ('shop', 2, 3, 1798888307718, 1798888307914, 'todo', 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Count to two', '', NULL, 'todo  -1:');
INSERT INTO tasks VALUES ('shop', 6, 2, 1798888307964, 1798888307968, 'dropped', 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Take cheques', '', NULL, 'dropped  -1:');
INSERT INTO tasks VALUES ('shop', 7, 1, 1798888307973, 1798888307973, 'todo', 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Passkeys', 'Sign in without a password', 'now', 'todo  -1: (deliverables)');
INSERT INTO tasks VALUES ('shop', 5, 3, 1798888307960, 1798888308095, 'doing', 2, 3, NULL, NULL, NULL, 'ddde6a1829f0de3e', 1798888308088, NULL, 'shop', '["src/**"]', 0, 'Round the tax', '', NULL, 'doing ddde6a1829f0de3e -1:');
INSERT INTO tasks VALUES ('shop', 9, 1, 1798888308111, 1798888308111, 'todo', 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Gift cards', '', NULL, 'todo  -1:');
INSERT INTO tasks VALUES ('shop', 10, 1, 1798888308111, 1798888308111, 'todo', 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Gift wrap', '', NULL, 'todo  -1: todo');
INSERT INTO tasks VALUES ('shop', 3, 2, 1798888307947, 1798888308535, 'doing', 2, NULL, NULL, NULL, NULL, 'f5d40fdce53a792f', 1798888308535, 45, 'shop', '["src/cart.py"]', 0, 'Repair the checkout', 'Zoë''s café 🙂

    indented', NULL, 'doing f5d40fdce53a792f 45:');
INSERT INTO tasks VALUES ('shop', 8, 3, 1798888308074, 1798888308842, 'todo', 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Tidy the login', '', NULL, 'todo  -1:');
INSERT INTO tasks VALUES ('shop', 4, 1, 1798888307955, 1798888307955, 'todo', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Announce it', '', NULL, 'todo  -1: (answer) doing');
INSERT INTO tasks VALUES ('blog', 1, 1, 1798888309106, 1798888309106, 'backlog', 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Write about the checkout', '', NULL, 'backlog  -1:');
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
INSERT INTO alerts VALUES ('ddde6a1829f0de3e', 'shop', 43, 3, 'paths', 0);
INSERT INTO alerts VALUES ('ddde6a1829f0de3e', 'shop', 47, 8, 'released', 0);
CREATE INDEX alerts_by_task ON alerts (project, task);
CREATE TABLE parked (
    actor TEXT NOT NULL,
    project TEXT NOT NULL,
    task BIGINT NOT NULL,
    claim TEXT NOT NULL,
    PRIMARY KEY (actor, project, task)
);
INSERT INTO parked VALUES ('22583a1295d79990', 'shop', 8, '{"status": "doing", "minutes": 45, "repository": "shop", "touches": ["src/auth/**"], "exclusive": true, "left_in": "todo"}');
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
INSERT INTO footprints VALUES ('shop', 'shop', 'src/cart.py', '/tmp/treadle-release/test_fill_postgresql_0/shop', 'f5d40fdce53a792f', 1798888308666, '4116dfaf1c49e8d2b7059ca670fc67cf4dfb1be3');
INSERT INTO footprints VALUES ('shop', 'shop', 'src/cart.py', '/tmp/treadle-release/test_fill_postgresql_0/side', '22583a1295d79990', 1798888308716, '4116dfaf1c49e8d2b7059ca670fc67cf4dfb1be3');
CREATE TABLE said (
    session TEXT NOT NULL,
    topic TEXT NOT NULL,
    at BIGINT NOT NULL,
    PRIMARY KEY (session, topic)
);
INSERT INTO said VALUES ('claude:d0fc89e9-e19c-47d9-90e1-5f47ee638db5', 'briefing', 1798888308510);
INSERT INTO said VALUES ('codex:f436ad41-53ff-415e-9eb6-741c7b20e650', 'briefing', 1798888308581);
INSERT INTO said VALUES ('claude:d0fc89e9-e19c-47d9-90e1-5f47ee638db5', 'claim shop 5 1798888308088', 1798888308643);
INSERT INTO said VALUES ('codex:f436ad41-53ff-415e-9eb6-741c7b20e650', 'edits f5d40fdce53a792f 1798888308666 src/cart.py', 1798888308695);
INSERT INTO said VALUES ('codex:f436ad41-53ff-415e-9eb6-741c7b20e650', 'claim shop 3 1798888308535', 1798888308695);
INSERT INTO said VALUES ('codex:f436ad41-53ff-415e-9eb6-741c7b20e650', 'claim shop 5 1798888308088', 1798888308695);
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
INSERT INTO messages VALUES ('blog', 10, 'm-w2s50xh2', 'm-w2s50xh2', 0, 1798888309124, 'operator', 'shop', NULL, 1799493109124);
INSERT INTO messages VALUES ('shop', 48, 'm-6sh9kzde', 'm-6sh9kzde', 0, 1798888308858, 'operator', 'shop', 'ddde6a1829f0de3e', 0);
INSERT INTO messages VALUES ('shop', 49, 'm-gww2gb9h', 'm-6sh9kzde', 1, 1798888308869, 'ddde6a1829f0de3e', 'shop', 'operator', 0);
INSERT INTO messages VALUES ('shop', 50, 'm-rm3rh0xe', 'm-rm3rh0xe', 0, 1798888308874, 'operator', 'shop', 'ddde6a1829f0de3e', 0);
INSERT INTO messages VALUES ('shop', 55, 'm-575sx3ym', 'm-575sx3ym', 0, 1798888308897, 'operator', 'shop', 'ddde6a1829f0de3e', 0);
INSERT INTO messages VALUES ('shop', 58, 'm-jth842g4', 'm-jth842g4', 0, 1798888308904, 'operator', 'shop', 'ddde6a1829f0de3e', 0);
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
INSERT INTO mailboxes VALUES ('blog', 'f82d2f223e05c063', 0, 0, 0, 1, NULL, 0);
INSERT INTO mailboxes VALUES ('shop', '22583a1295d79990', 0, 0, 0, 0, NULL, 0);
INSERT INTO mailboxes VALUES ('shop', 'ddde6a1829f0de3e', 5, 5, 0, 1, NULL, 0);
INSERT INTO mailboxes VALUES ('shop', 'f5d40fdce53a792f', 1, 1, 0, 1, NULL, 0);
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
INSERT INTO deliveries VALUES ('shop', 'ddde6a1829f0de3e', 1, 'm-6sh9kzde', 0, 0);
INSERT INTO deliveries VALUES ('shop', 'ddde6a1829f0de3e', 2, 'm-rm3rh0xe', 0, 0);
INSERT INTO deliveries VALUES ('shop', 'ddde6a1829f0de3e', 3, 'm-575sx3ym', 0, 0);
INSERT INTO deliveries VALUES ('shop', 'ddde6a1829f0de3e', 4, 'm-jth842g4', 0, 0);
INSERT INTO deliveries VALUES ('shop', 'ddde6a1829f0de3e', 5, 'm-w2s50xh2', 0, 0);
INSERT INTO deliveries VALUES ('shop', 'f5d40fdce53a792f', 1, 'm-w2s50xh2', 0, 0);
INSERT INTO deliveries VALUES ('shop', 'operator', 1, 'm-gww2gb9h', 0, 0);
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
INSERT INTO requests VALUES ('m-w2s50xh2', 'blog', 'shop', 'open', 1799493109124, NULL, NULL);
CREATE INDEX requests_open ON requests (project, deadline) WHERE state = 'open';
CREATE INDEX requests_by_task ON requests (to_project, task) WHERE task IS NOT NULL;
CREATE INDEX presence_by_actor ON presence (actor, project);
CREATE TABLE notices (
    project TEXT NOT NULL,
    seq BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    PRIMARY KEY (project, seq)
);
INSERT INTO notices VALUES ('shop', 52, 1798917108881);
CREATE INDEX notices_by_expiry ON notices (project, expires_at);
CREATE TABLE watchers (
    project TEXT NOT NULL,
    task BIGINT NOT NULL,
    actor TEXT NOT NULL,
    because BIGINT NOT NULL, 
    PRIMARY KEY (project, task, actor, because)
);
INSERT INTO watchers VALUES ('shop', 3, 'ddde6a1829f0de3e', 5);
INSERT INTO watchers VALUES ('shop', 5, 'f5d40fdce53a792f', 3);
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
INSERT INTO petitions VALUES ('shop', 'question', 1, 53, 'ddde6a1829f0de3e', 'open', NULL, NULL, NULL);
INSERT INTO petitions VALUES ('shop', 'question', 2, 54, 'ddde6a1829f0de3e', 'answered', 'm-575sx3ym', NULL, NULL);
INSERT INTO petitions VALUES ('shop', 'effect', 1, 57, 'ddde6a1829f0de3e', 'approved', 'm-jth842g4', NULL, 1798891908904);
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
INSERT INTO workplaces VALUES ('shop', '/tmp/treadle-release/test_fill_postgresql_0/side', '22583a1295d79990');
CREATE TABLE radar_pairs (
    project TEXT NOT NULL,
    worktree TEXT NOT NULL,
    other TEXT NOT NULL,
    finding TEXT NOT NULL,
    found_at BIGINT NOT NULL,
    tried_at BIGINT NOT NULL,
    PRIMARY KEY (project, worktree, other)
);
INSERT INTO radar_pairs VALUES ('shop', '/tmp/treadle-release/test_fill_postgresql_0/shop', '/tmp/treadle-release/test_fill_postgresql_0/side', '{"paths": ["src/cart.py"], "conflicts": ["src/cart.py"], "unchecked": {}, "state": "10a2078da266c2500ef3aafe380b12f7f66863e19efdfc9c96054380cfa6c95e", "read": ["src/cart.py"]}', 1798888308740, 1798888308740);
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
INSERT INTO conflicts VALUES ('shop', '/tmp/treadle-release/test_fill_postgresql_0/shop', '/tmp/treadle-release/test_fill_postgresql_0/side', 'f5d40fdce53a792f', '{"codex-1": ["src/cart.py"]}', '[]');
INSERT INTO conflicts VALUES ('shop', '/tmp/treadle-release/test_fill_postgresql_0/side', '/tmp/treadle-release/test_fill_postgresql_0/shop', '22583a1295d79990', '{"claude-1": ["src/cart.py"]}', '[]');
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
INSERT INTO runs VALUES ('shop', 1, 1, 'shop', '/tmp/treadle-release/test_fill_postgresql_0/shop/.git', 'operator', '{"task":1,"title":"Count to one","body":"","context":"","lane":{"command":["sh","-c",". /tmp/treadle-release/test_fill_postgresql_0/scripts/library; cat > \"$SHOP/$TREADLE_RUN.$TREADLE_ROUND.$TREADLE_ROLE\"; . \"$SHOP/$TREADLE_TASK\""],"name":"script"},"reviewers":[{"command":["sh","-c",". /tmp/treadle-release/test_fill_postgresql_0/scripts/library; cat > \"$SHOP/$TREADLE_RUN.$TREADLE_ROUND.$TREADLE_ROLE\"; . \"$SHOP/review\""],"name":"judge"}],"bench":{"checks":{"test":"! git grep --line-number BROKEN -- ''*.txt''"},"setup":null,"copy":[],"env":[],"deadline":3600000,"sandbox":"auto","sandbox_read":[],"sandbox_write":["/tmp/treadle-release/test_fill_postgresql_0/scripts"]},"target":"main","deliver":"local","merge":"auto","rounds":1,"review_bytes":200000,"jobs":4,"attempts":2,"base":"9c3ea078ecae007d7e1ec36c783eba8dab2fc0b8","head":"9c3ea078ecae007d7e1ec36c783eba8dab2fc0b8","tree":"b39766e1b9638fbe23f2b6bd78f33ad52c85caba","branch":null,"pr":null,"touches":[],"exclusive":false,"read_only":false,"gates_only":false,"needs_plan":false,"shared":false,"ci_grace":60000}', 'a20852730bf8a44cd6aa5f72f3cf651a551417cfecceff36615a7e56567531e6', 1798888307124, 1798888307675, 1798888307129, 1798888307668, '21a66f4669221be0', 'merged', NULL, 'It is in main as 4116dfaf1c.', NULL, 3, NULL, 22465, 'treadle/R-0001-count-to-one', '9c3ea078ecae007d7e1ec36c783eba8dab2fc0b8', '8478488a884be2ab501fec6dad424c95a90b6fbc', NULL, 'b39766e1b9638fbe23f2b6bd78f33ad52c85caba', 1, 1, NULL, 1798888307622, 0, '4116dfaf1c49e8d2b7059ca670fc67cf4dfb1be3', '4116dfaf1c49e8d2b7059ca670fc67cf4dfb1be3', NULL, 'home:3e305486', '3e305486', NULL, 0);
INSERT INTO runs VALUES ('shop', 2, 2, 'shop', '/tmp/treadle-release/test_fill_postgresql_0/shop/.git', 'operator', '{"task":2,"title":"Count to two","body":"","context":"","lane":{"command":["sh","-c",". /tmp/treadle-release/test_fill_postgresql_0/scripts/library; cat > \"$SHOP/$TREADLE_RUN.$TREADLE_ROUND.$TREADLE_ROLE\"; . \"$SHOP/spent\""],"name":"spent"},"reviewers":[{"command":["sh","-c",". /tmp/treadle-release/test_fill_postgresql_0/scripts/library; cat > \"$SHOP/$TREADLE_RUN.$TREADLE_ROUND.$TREADLE_ROLE\"; . \"$SHOP/review\""],"name":"judge"}],"bench":{"checks":{"test":"! git grep --line-number BROKEN -- ''*.txt''"},"setup":null,"copy":[],"env":[],"deadline":3600000,"sandbox":"auto","sandbox_read":[],"sandbox_write":["/tmp/treadle-release/test_fill_postgresql_0/scripts"]},"target":"main","deliver":"local","merge":"auto","rounds":1,"review_bytes":200000,"jobs":4,"attempts":2,"base":"4116dfaf1c49e8d2b7059ca670fc67cf4dfb1be3","head":"4116dfaf1c49e8d2b7059ca670fc67cf4dfb1be3","tree":"babf99f2c02afb58bcb182578d4c04b9c9c777a2","branch":null,"pr":null,"touches":[],"exclusive":false,"read_only":false,"gates_only":false,"needs_plan":false,"shared":false,"ci_grace":60000}', '52210e907ce6f440e963e3613b7a1a8c3423dc9433fa2b53e551fc1dbf16d039', 1798888307760, 1798888307918, 1798888307766, 1798888307912, '93538c08575f2f7f', 'failed', 'agent_error', 'spent is out of quota, and now paused.', NULL, 3, NULL, 24651, 'treadle/R-0002-count-to-two', '4116dfaf1c49e8d2b7059ca670fc67cf4dfb1be3', '4116dfaf1c49e8d2b7059ca670fc67cf4dfb1be3', NULL, 'babf99f2c02afb58bcb182578d4c04b9c9c777a2', 1, 1, NULL, NULL, 0, NULL, NULL, NULL, 'home:3e305486', '3e305486', NULL, 0);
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
INSERT INTO verdicts VALUES ('shop', '8478488a884be2ab501fec6dad424c95a90b6fbc', '785878d6a484212786036636e9b9794c', 11);
INSERT INTO verdicts VALUES ('shop', '8478488a884be2ab501fec6dad424c95a90b6fbc', '95656dab386ca14114a7be28114bf1ca', 12);
INSERT INTO verdicts VALUES ('shop', '8478488a884be2ab501fec6dad424c95a90b6fbc', 'bb53b392ce9dd5e1176d1768139dcea0', 13);
INSERT INTO verdicts VALUES ('shop', 'babf99f2c02afb58bcb182578d4c04b9c9c777a2', 'bb53b392ce9dd5e1176d1768139dcea0', 13);
INSERT INTO verdicts VALUES ('shop', '8478488a884be2ab501fec6dad424c95a90b6fbc', '08a1e7e3c0176c4db18fc716a544b6dc', 14);
INSERT INTO verdicts VALUES ('shop', '8478488a884be2ab501fec6dad424c95a90b6fbc', 'ee63ec1978892802868bfc29af4f13c3', 16);
INSERT INTO verdicts VALUES ('shop', 'babf99f2c02afb58bcb182578d4c04b9c9c777a2', 'ee63ec1978892802868bfc29af4f13c3', 16);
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
INSERT INTO launches VALUES ('shop', 1, 1, 1798888307361, 'script', 'write', NULL, NULL, NULL, NULL, 13);
INSERT INTO launches VALUES ('shop', 1, 2, 1798888307580, 'judge', 'review', NULL, NULL, NULL, NULL, 12);
INSERT INTO launches VALUES ('shop', 2, 1, 1798888307888, 'spent', 'write', NULL, NULL, NULL, NULL, 11);
CREATE TABLE paused_lanes (
    project TEXT NOT NULL,
    lane TEXT NOT NULL,
    resumes_at BIGINT NOT NULL,
    PRIMARY KEY (project, lane)
);
INSERT INTO paused_lanes VALUES ('shop', 'spent', 1798890107904);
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
INSERT INTO rotations VALUES ('shop', 1, 46, 'f5d40fdce53a792f', 'claude:d0fc89e9-e19c-47d9-90e1-5f47ee638db5', 'waiting', '74f7a2dd4476ab4b28581138', '/tmp/treadle-release/test_fill_postgresql_0/shop');
CREATE INDEX rotations_by_actor ON rotations (actor, state);
CREATE TABLE tokens (
    digest TEXT PRIMARY KEY, 
    name TEXT NOT NULL,
    owner TEXT NOT NULL, 
    role TEXT NOT NULL,
    projects TEXT, 
    created_at BIGINT NOT NULL,
    revoked_at BIGINT
, expires_at BIGINT, max_idle BIGINT, used_at BIGINT);
INSERT INTO tokens VALUES ('9e13443a12ad29c005814ea6d1231133ecd48ca80472f9ca9d7ca548701b1c20', 'ana', 'ana', 'agent', '["blog"]', 1798888309039, NULL, NULL, 7776000000, 1798888309057);
INSERT INTO tokens VALUES ('2c83633bbc974e4fb1a24a1f6a88f9ce818ddd9dc8b325a96daef79e9785ae19', 'metrics', 'metrics', 'agent', '["blog"]', 1798888309082, 1798888309089, NULL, 7776000000, NULL);
INSERT INTO tokens VALUES ('dcb58a38d611e080721faa7870de01aab9a39aaffd17146ff9b40324a2fee819', 'contractor', 'contractor', 'agent', '["blog"]', 1798888309096, NULL, 2113384309090, NULL, 1798888309096);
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
INSERT INTO memory_files VALUES ('blog', 'ana-note-posts-have-500-words-a17a.md', 1798888309116, 200, '---
id: "ba4801fd"
agent: "ana"
platform: "cli"
timestamp: "2027-01-02T11:11:49Z"
type: "note"
tier: "hot"
summary: "Posts have 500 words"
project_id: "blog"
session_id: "sess-d5f0546f"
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
INSERT INTO run_logs VALUES ('shop', 1, '[11:11:47] round 1 of 1: script is working
[11:11:47] committed 8478488a88: 1 file changed
[11:11:47] checking test
$ ! git grep --line-number BROKEN -- ''*.txt''
[11:11:47] judge is reviewing
{"verdict": "pass", "findings": []}
[11:11:47] merged: It is in main as 4116dfaf1c.
', 275, 275);
INSERT INTO run_logs VALUES ('shop', 2, '[11:11:47] round 1 of 1: spent is working
[11:11:47] failed (agent_error): spent is out of quota, and now paused.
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
INSERT INTO run_diffs VALUES ('shop', 1, '9c3ea078ecae007d7e1ec36c783eba8dab2fc0b8', '8478488a884be2ab501fec6dad424c95a90b6fbc', '["one.txt"]', ' one.txt | 1 +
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
INSERT INTO homes VALUES ('shop', '3e305486');
INSERT INTO homes VALUES ('blog', '3e305486');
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
INSERT INTO piles VALUES ('shop', 'doing ddde6a1829f0de3e -1:', 'doing', 'ddde6a1829f0de3e', NULL, 1);
INSERT INTO piles VALUES ('shop', 'doing f5d40fdce53a792f 45:', 'doing', 'f5d40fdce53a792f', 45, 1);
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
CREATE TABLE backup_files (area TEXT, name BLOB, modified INTEGER, content BLOB);
INSERT INTO backup_files VALUES ('settings', X'636F6E6669672E746F6D6C', 1798888306384714338, X'5B636C61696D735D0A6D696E75746573203D2034350A');
INSERT INTO backup_files VALUES ('memory', X'6275696C6465722D7461736B2D636865636B2D7468652D63656E74732D363832662E6D64', 1798888308931908734, X'2D2D2D0A69643A20223464313234636333220A6167656E743A20226275696C646572220A706C6174666F726D3A2022636C69220A74696D657374616D703A2022323032372D30312D30325431313A31313A34385A220A747970653A20227461736B220A746965723A2022686F74220A73756D6D6172793A2022436865636B207468652063656E7473220A70726F6A6563745F69643A202273686F70220A73657373696F6E5F69643A2022736573732D6230666466666338220A7374617475733A20226F70656E220A61737369676E65645F746F3A2022616E61220A2D2D2D0A0A4279204D6F6E6461792E0A');
INSERT INTO backup_files VALUES ('memory', X'6F70657261746F722D6465636973696F6E2D636172742D746F74616C732D6172652D696E74656765722D63656E74732D383864632E6D64', 1798888308927158409, X'2D2D2D0A69643A20223663333864343166220A6167656E743A20226F70657261746F72220A706C6174666F726D3A2022636C69220A74696D657374616D703A2022323032372D30312D30325431313A31313A34385A220A747970653A20226465636973696F6E220A746965723A2022686F74220A73756D6D6172793A20224361727420746F74616C732061726520696E74656765722063656E7473220A70726F6A6563745F69643A202273686F70220A73657373696F6E5F69643A2022736573732D3233396364376362220A746167733A205B22706179225D0A726576697365733A20226F70657261746F723A3632346338633236220A2D2D2D0A0A466C6F6174732064726966742C20696E205A6FC3AB277320636166C3A920746F6F2E0A');
INSERT INTO backup_files VALUES ('memory', X'6F70657261746F722D6465636973696F6E2D636172742D746F74616C732D6172652D696E74656765722D63656E74732D393363332E6D64', 1798888308912252552, X'2D2D2D0A69643A20223632346338633236220A6167656E743A20226F70657261746F72220A706C6174666F726D3A2022636C69220A74696D657374616D703A2022323032372D30312D30325431313A31313A34385A220A747970653A20226465636973696F6E220A746965723A2022686F74220A73756D6D6172793A20224361727420746F74616C732061726520696E74656765722063656E7473220A70726F6A6563745F69643A202273686F70220A73657373696F6E5F69643A2022736573732D6131386437623135220A746167733A205B22706179225D0A2D2D2D0A0A466C6F6174732064726966742E0A');
INSERT INTO backup_files VALUES ('logs', X'73686F702D3462303935662F522D303030312F6C6F67', 1798888307672644017, X'5B31313A31313A34375D20726F756E642031206F6620313A2073637269707420697320776F726B696E670A5B31313A31313A34375D20636F6D6D697474656420383437383438386138383A20312066696C65206368616E6765640A5B31313A31313A34375D20636865636B696E6720746573740A242021206769742067726570202D2D6C696E652D6E756D6265722042524F4B454E202D2D20272A2E747874270A5B31313A31313A34375D206A7564676520697320726576696577696E670A7B2276657264696374223A202270617373222C202266696E64696E6773223A205B5D7D0A5B31313A31313A34375D206D65726765643A20497420697320696E206D61696E20617320343131366466616631632E0A');
INSERT INTO backup_files VALUES ('logs', X'73686F702D3462303935662F522D303030322F6C6F67', 1798888307916644028, X'5B31313A31313A34375D20726F756E642031206F6620313A207370656E7420697320776F726B696E670A5B31313A31313A34375D206661696C656420286167656E745F6572726F72293A207370656E74206973206F7574206F662071756F74612C20616E64206E6F77207061757365642E0A');
COMMIT;
