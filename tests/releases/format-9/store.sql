PRAGMA journal_mode = WAL;
BEGIN;
CREATE TABLE store (
    id TEXT NOT NULL,
    version INTEGER NOT NULL
);
INSERT INTO store VALUES ('9f0d764e3b7bab1d', 9);
CREATE TABLE projects (
    id TEXT PRIMARY KEY,
    number INTEGER NOT NULL UNIQUE,
    repository TEXT NOT NULL, 
    workflow TEXT, 
    workflow_from TEXT, 
    head_seq BIGINT NOT NULL DEFAULT 0,
    head_hash TEXT NOT NULL DEFAULT ''
, memory_version BIGINT, moved_to TEXT, mover TEXT);
INSERT INTO projects VALUES ('blog', 2, 'blog', NULL, NULL, 9, '49d456a11740b3d05301d67712a38a8f3c9251630987573fe0f69d72e2aae6d7', 1798519491279, NULL, NULL);
INSERT INTO projects VALUES ('shop', 1, 'shop', '{"name": "custom", "initial": "todo", "statuses": [{"id": "todo", "label": "todo"}, {"id": "doing", "label": "Being done", "active": true}, {"id": "review", "label": "review"}, {"id": "done", "label": "done", "terminal": true}, {"id": "dropped", "label": "dropped", "terminal": true, "failure": true}], "transitions": {"todo": ["doing", "dropped"], "doing": ["todo", "review", "done"], "review": ["doing", "done"], "done": [], "dropped": []}, "on_claim": "doing", "on_release": "todo", "on_done": "review", "on_merge": "done"}', '/tmp/treadle-release/test_fill_postgresql_0/shop/.git', 60, '0429466334bd647a3f38f7863d05acfe97be7fccf08d617df68dc56e62c2fafb', NULL, NULL, NULL);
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
INSERT INTO clones VALUES ('@ana.dcebb113:/tmp/treadle-release/test_fill_postgresql_0/ana/shop/.git', 'blog', 'blog', '@ana.dcebb113:/tmp/treadle-release/test_fill_postgresql_0/ana/shop', '/tmp/treadle-release/test_fill_postgresql_0/origin.git', NULL, '{}', NULL, NULL);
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
INSERT INTO events VALUES ('shop', 1, 1, 1798519475773, 'operator', 'operator', 'project.create', NULL, '{}', '155b5860ecd3e83d5abb86bb07bc867020f82133152260c650cf6f1bfb61b3f9', NULL);
INSERT INTO events VALUES ('shop', 2, 1, 1798519475792, 'operator', 'operator', 'project.clone', NULL, '{"repository":"shop"}', 'cf39f21af99e47b52868bb0987aa68c9f6e893741c9ac15bf7609cb40ecae1b8', NULL);
INSERT INTO events VALUES ('shop', 3, 1, 1798519475958, 'operator', 'operator', 'project.workflow', NULL, '{"digests":{"definition":"5deb54dcdcb5436fd46fa874cd2d27a404a69e506dbf354d9b38e23a4892bf0b"}}', '2dfdd8607dd0c7fae3fe82ad59d6817723d627acd97c448b6b29805163c4a343', '{"definition":["00fcb91f2e6a9cdc1a8a4bed","{\"name\": \"custom\", \"initial\": \"todo\", \"statuses\": [{\"id\": \"todo\", \"label\": \"todo\"}, {\"id\": \"doing\", \"label\": \"Being done\", \"active\": true}, {\"id\": \"review\", \"label\": \"review\"}, {\"id\": \"done\", \"label\": \"done\", \"terminal\": true}, {\"id\": \"dropped\", \"label\": \"dropped\", \"terminal\": true, \"failure\": true}], \"transitions\": {\"todo\": [\"doing\", \"dropped\"], \"doing\": [\"todo\", \"review\", \"done\"], \"review\": [\"doing\", \"done\"], \"done\": [], \"dropped\": []}, \"on_claim\": \"doing\", \"on_release\": \"todo\", \"on_done\": \"review\", \"on_merge\": \"done\"}"]}');
INSERT INTO events VALUES ('shop', 4, 1, 1798519475960, 'operator', 'operator', 'task.create', 1, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"e490108e0dfafff4ec6f2ea45a3d31023c089b26b0449ae52e08849718067806","body":"477f36b170ef53a8b4a49df71596267795f0aa747801a5260957a55996dc7050"}}', '0fa328a7e756925ca299480d244d4818a144dc891e2987d7e53ebc489b9cf8cf', '{"title":["23ef3153db3a4757b92d4196","Count to one"],"body":["3c891eb18f8ffe120f0d73d1",""]}');
INSERT INTO events VALUES ('shop', 5, 1, 1798519481094, 'operator', 'operator', 'run.stage', NULL, '{"run":1,"task":1,"digest":"6e847731cf805ab1a0f249b02cb9547925baa70e3d185a2baa8547bc69152aaf"}', '7233cba1808abaf86b3267406b5f0e8e9a9f4136d6a14c890e75e792d24edaa6', NULL);
INSERT INTO events VALUES ('shop', 6, 1, 1798519481148, 'operator', 'operator', 'run.fire', NULL, '{"run":1,"digest":"6e847731cf805ab1a0f249b02cb9547925baa70e3d185a2baa8547bc69152aaf"}', 'c4069b1a57045201d4a08739d8484452663e670a9e3948a42c21e4c9f930ff7b', NULL);
INSERT INTO events VALUES ('shop', 7, 1, 1798519481208, 'operator', 'operator', 'task.claim', 1, '{"rev":2,"set":{"status":"doing","assignee":"10eaad504ef40b76","claimed_at":1798519481207},"from":"todo","holder":"run-1"}', '57d4d22f7bb43863dda789bdf80e5f7aa95182c81e41744f885a30c4c2ef2ff2', NULL);
INSERT INTO events VALUES ('shop', 8, 1, 1798519483288, '10eaad504ef40b76', 'run-1', 'run.launch', NULL, '{"run":1,"lane":"script","role":"write","epoch":2,"excuse":null,"ended":"exit","status":0}', 'd76086c65d69ecab9bc76e6a0549d3ad7242787c6c86267afb63f81d30414ed3', NULL);
INSERT INTO events VALUES ('shop', 9, 1, 1798519483292, '10eaad504ef40b76', 'run-1', 'run.report', NULL, '{"run":1,"round":1,"digests":{"report":"7f41691c8ba1307f51655cf4f61c8a5e9448596d9da31c9562609c80d73ddc07"}}', 'd99ad3edd1ba825530fb494cd194310247403ac196649f6e08d990de8c64e0dd', '{"report":["86227ec73b70e8c1c051da8c",""]}');
INSERT INTO events VALUES ('shop', 10, 1, 1798519483477, '10eaad504ef40b76', 'run-1', 'run.commit', NULL, '{"run":1,"commit":"e4548bc00acc6a80f20dd21e1a42cba67fa49771"}', '2daa912d3d535cb694396f71817c8882df595d31b49f8205b4e20b358c9a6614', NULL);
INSERT INTO events VALUES ('shop', 11, 1, 1798519483716, '10eaad504ef40b76', 'run-1', 'gate.verdict', NULL, '{"run":1,"round":1,"gate":"credentials","commit":"e4548bc00acc6a80f20dd21e1a42cba67fa49771","outcome":"pass"}', 'f2c98129096f433aea14c8f946ccc7cb028115e79e31209068df51ad2498ae34', NULL);
INSERT INTO events VALUES ('shop', 12, 1, 1798519483768, '10eaad504ef40b76', 'run-1', 'gate.verdict', NULL, '{"run":1,"round":1,"gate":"diff","commit":"e4548bc00acc6a80f20dd21e1a42cba67fa49771","outcome":"pass"}', 'e18770b8ecd6c42872a74b1285a71d1f030da67f149f0388701a80539a4efd6a', NULL);
INSERT INTO events VALUES ('shop', 13, 1, 1798519483921, '10eaad504ef40b76', 'run-1', 'gate.verdict', NULL, '{"run":1,"round":1,"gate":"check:test","commit":"e4548bc00acc6a80f20dd21e1a42cba67fa49771","outcome":"pass","tree":"8fe5be45e62384009a2c4561892704d2cc49d156"}', 'f0c10e10d836f5c9ad0877f5186fb30b8b05bbaeb824e5e72a20031608490db6', NULL);
INSERT INTO events VALUES ('shop', 14, 1, 1798519484098, '10eaad504ef40b76', 'run-1', 'gate.verdict', NULL, '{"run":1,"round":1,"gate":"settings","commit":"e4548bc00acc6a80f20dd21e1a42cba67fa49771","outcome":"pass"}', '6d0b678d5109c0d75eda27bd8d77fde7fd32578b2a7b42fcf65daff2b82bff96', NULL);
INSERT INTO events VALUES ('shop', 15, 1, 1798519484277, '10eaad504ef40b76', 'run-1', 'run.launch', NULL, '{"run":1,"lane":"judge","role":"review","epoch":2,"excuse":null,"ended":"exit","status":0}', '2b9d11bf61d9428d79012835614924e07c78bcfc7282e7b335363c18b21fe7ec', NULL);
INSERT INTO events VALUES ('shop', 16, 1, 1798519484305, '10eaad504ef40b76', 'run-1', 'gate.verdict', NULL, '{"run":1,"round":1,"gate":"review:judge","commit":"e4548bc00acc6a80f20dd21e1a42cba67fa49771","outcome":"pass","tree":"8fe5be45e62384009a2c4561892704d2cc49d156"}', '71a4e60654326e99d9bedd6f873e2ad459f60857a61086b9d5e55c18cb77ebec', NULL);
INSERT INTO events VALUES ('shop', 17, 1, 1798519484359, '10eaad504ef40b76', 'run-1', 'run.pass', NULL, '{"run":1,"commit":"e4548bc00acc6a80f20dd21e1a42cba67fa49771"}', '83d7c64e419f7ec7e885987826bbcb14415dc2aa92a5221a57b4c53a189502ef', NULL);
INSERT INTO events VALUES ('shop', 18, 1, 1798519484383, '10eaad504ef40b76', 'run-1', 'task.move', 1, '{"rev":3,"set":{"status":"review"},"from":"doing"}', '70cca8f4904a5368f7193bf885700c06630f31d346a583686fecb5e7d364f2c5', NULL);
INSERT INTO events VALUES ('shop', 19, 1, 1798519484636, '10eaad504ef40b76', 'run-1', 'run.receipt', NULL, '{"run":1,"task":1,"digest":"6e847731cf805ab1a0f249b02cb9547925baa70e3d185a2baa8547bc69152aaf","state":"merged","reason":null,"base":"f7ac059fb88a7dbdc02ac25e8266b1042bb33724","head":"e4548bc00acc6a80f20dd21e1a42cba67fa49771","merged":"a28c00c62bec86073aa24f2be41321cb3c6b3374","pr":null,"round":1,"seconds":3,"input_tokens":null,"output_tokens":null,"cost_usd":null,"digests":{"detail":"e39114eb1e9ac97c11f58f50a56e348cca0fea9c63b8daa1d5577557b85c341d"}}', 'b2400be6b2808754e3fae20bc9bf42c53a4bbf11d63295ca4be3b3086ad07ff4', '{"detail":["0eef39ad352a52c08f963ea0","It is in main as a28c00c62b."]}');
INSERT INTO events VALUES ('shop', 20, 1, 1798519484653, '10eaad504ef40b76', 'run-1', 'task.merge', 1, '{"rev":4,"set":{"status":"done","branch":"treadle/R-0001-count-to-one","assignee":null,"claimed_at":null},"from":"review","former":"run-1","digests":{"why":"a63abdc0ddc6b7f27aa2396bbc61210c34d4d60bf48fdd0899fc3e283634b128"}}', '93883464dcec6a1f4d0100ee9f8aa83f1062acac7315b1cb0e756b31951498b5', '{"why":["591a43ca44825c60293abd54","R-0001 merged"]}');
INSERT INTO events VALUES ('shop', 21, 1, 1798519484925, 'operator', 'operator', 'task.create', 2, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"4e47e97c398e4ff483d5cc94822cb2a3be35d0a665ddf2aa2c1935fb3a4f593e","body":"01b50fde9ba5f5d0e0e06ae0f3a848087c49e664d10051d869e39e35e446471e"}}', 'b2aa2babf0464fd338f26384793d302240dcebc83651e214cbb184397b9c8ac9', '{"title":["a98c13fadd0973cc039f1394","Count to two"],"body":["9b60ff3e3753f74c1199ac6d",""]}');
INSERT INTO events VALUES ('shop', 22, 1, 1798519485271, 'operator', 'operator', 'run.stage', NULL, '{"run":2,"task":2,"digest":"8937816ea8946f76dbb74156bff100eecca75be162ec40b9158c75b56a1425de"}', '4032a2929bd657fa12ff2766dfdbdf0746ce95f2fd2d173f742bc83feb905813', NULL);
INSERT INTO events VALUES ('shop', 23, 1, 1798519485290, 'operator', 'operator', 'run.fire', NULL, '{"run":2,"digest":"8937816ea8946f76dbb74156bff100eecca75be162ec40b9158c75b56a1425de"}', 'fe038480aecda7af4ba772b0a726c2a2098ddc8cadffb6ca60dee39b7c6e8248', NULL);
INSERT INTO events VALUES ('shop', 24, 1, 1798519485331, 'operator', 'operator', 'task.claim', 2, '{"rev":2,"set":{"status":"doing","assignee":"d5e1a233ac89dd0e","claimed_at":1798519485330},"from":"todo","holder":"run-2"}', '79352744868ce82fb210eef562deb358f8ed70cb54631bf137da48d00f936757', NULL);
INSERT INTO events VALUES ('shop', 25, 1, 1798519486180, 'd5e1a233ac89dd0e', 'run-2', 'run.launch', NULL, '{"run":2,"lane":"spent","role":"write","epoch":2,"excuse":"quota","ended":"exit","status":75}', '02e9e6be823be2213cb6e28a922d609b49e897acc576d55fd890c0028587d722', NULL);
INSERT INTO events VALUES ('shop', 26, 1, 1798519486186, 'd5e1a233ac89dd0e', 'run-2', 'lane.pause', NULL, '{"lane":"spent","resumes_at":1798521286184}', '473ebb7313e570850f477d024684da8129c66d766a914c9de765a601c1071008', NULL);
INSERT INTO events VALUES ('shop', 27, 1, 1798519486241, 'd5e1a233ac89dd0e', 'run-2', 'run.receipt', NULL, '{"run":2,"task":2,"digest":"8937816ea8946f76dbb74156bff100eecca75be162ec40b9158c75b56a1425de","state":"failed","reason":"agent_error","base":"a28c00c62bec86073aa24f2be41321cb3c6b3374","head":"a28c00c62bec86073aa24f2be41321cb3c6b3374","merged":null,"pr":null,"round":1,"seconds":0,"input_tokens":null,"output_tokens":null,"cost_usd":null,"digests":{"detail":"9f41ba81cf4a792c34e95b4607da5c0e120170cc6958e0d167767cf703bd4128"}}', '2424442b47d8e0e0e2cb63702d26f9ad6fc5705884bf53d20dcbd48618a9f28a', '{"detail":["f9fc1269d9b70aa34bfc8e43","spent is out of quota, and now paused."]}');
INSERT INTO events VALUES ('shop', 28, 1, 1798519486254, 'd5e1a233ac89dd0e', 'run-2', 'task.release', 2, '{"rev":3,"set":{"status":"todo","assignee":null,"claimed_at":null},"from":"doing","former":"run-2","digests":{"why":"9f042b874e7c63c4ccf825bafb54ec6667d4b6eba7de9ca3122f6676502bf0fe"}}', '838956404fd81f073cda4bb52700b098dad90193127cf43e383175ee33c3e6ec', '{"why":["6bb94c5b9af134ff283e6b36","R-0002 failed: agent_error"]}');
INSERT INTO events VALUES ('shop', 29, 1, 1798519486437, 'operator', 'operator', 'task.create', 3, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":["pay"],"after":[]},"digests":{"title":"fa9e936d36220bba6441c2fb0656f10a0c0c719763053062917c605799f9f406","body":"4e348b59defe3400611dcbbaccb55776e71b158316541d16085dae7f7427105c"}}', 'cf00e63e5641e4986b80cd41224328ea08f62f0e83570e7ff41cae4e53bdadc3', '{"title":["832cdb656d3f1a0438e8652a","Repair the checkout"],"body":["493815987f50f0da07dec68f","Zoë''s café 🙂\n\n    indented"]}');
INSERT INTO events VALUES ('shop', 30, 1, 1798519486494, 'operator', 'operator', 'task.create', 4, '{"rev":1,"set":{"status":"todo","priority":1,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[3]},"digests":{"title":"f8fbc0b6ece279665eb0581a74bf6e3be87926d220a11232be3e9ddb354cedf0","body":"a83e95f0e596f559e45bcfec870f7e3cff367dd882b9970c85f215736d21736c"}}', '36c54aa1734ea0c12f3ac3fd401d60e329a9ada9763ea47c6e2b732b7efff578', '{"title":["069a5d43376c9af6072a3e22","Announce it"],"body":["07c66617812f1fc7f1e232a8",""]}');
INSERT INTO events VALUES ('shop', 31, 1, 1798519486546, 'operator', 'operator', 'task.create', 5, '{"rev":1,"set":{"status":"todo","priority":2,"parent":3,"source":null,"pr":null,"branch":null,"band":null,"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"31d799f67f02022ac27db72b6a6a4123d69d91e9a95dac2d68963d4d239822c7","body":"5747b4356f04f6422b3115db75289673fe8622d835845dfd3e32b81b8e3af3c8"}}', 'a1dfeecd31ff6dd2270ebe4e7c2b50f85bfc986d4296d5179434269c48849263', '{"title":["14fd184b2484863d08ef7549","Round the tax"],"body":["6445ed963f32a142743069e4",""]}');
INSERT INTO events VALUES ('shop', 32, 1, 1798519486578, 'operator', 'operator', 'task.create', 6, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"a5225ac781789c65be667c612cf4d457a6ee223687e203e1b9af5d03b588dc18","body":"40271abb5c63fa2027a7bb1f7b7b1bb38bb3718882065520787a8d64aa498668"}}', 'cfb832871715ad5293cf0b63ad26aac6f407bc9b31743903f2c7f45f2e36e286', '{"title":["e209564c5227583f71595023","Take cheques"],"body":["5647ea03f1172127f332602f",""]}');
INSERT INTO events VALUES ('shop', 33, 1, 1798519486611, 'operator', 'operator', 'task.move', 6, '{"rev":2,"set":{"status":"dropped"},"from":"todo"}', '658d0fba048609c44f8b16ffdfe5cd7edd2c35b3917c7964de5bd17e8ccd9ef1', NULL);
INSERT INTO events VALUES ('shop', 34, 1, 1798519486644, 'operator', 'operator', 'task.create', 7, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":"now","assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"34ff0a955e39f2d279e4f71f02eb9e3030aaaaee4a883c21a8ec666b66210f4e","body":"d8bf1e5b06a52e32674f8d8fa2cd944757c763c23c6b988a8f0c6f3045970f10"}}', 'f0d13e80fd9ce95dd9c4b62a2233cac32908c43cd33cea2ec33d0883d1ca5189', '{"title":["ed83833bc5ecbbb546a30976","Passkeys"],"body":["bf3cfbc9dc02a8aea2660a22","Sign in without a password"]}');
INSERT INTO events VALUES ('shop', 35, 1, 1798519486776, 'operator', 'operator', 'plan.submit', NULL, '{"id":"T-0007","plan":"a75a66456f695af8e4b1af8a0d0872685dce2d0a89072aa89ac543d865de20fa","digests":{"plan":"9522d66c0265472ad32edaf9e0ae74d6659873883dabc9d699a80cc8107d305e"}}', '2ce056602b378c66e8d5a758dfdf50fa67de215b22f870300ca79018ba7b0d54', '{"plan":["1e97ff859cf023ab5a66f7d7","1. Store credentials.\n"]}');
INSERT INTO events VALUES ('shop', 36, 1, 1798519487009, 'operator', 'operator', 'gate.verdict', NULL, '{"gate":"judge","plan":"a75a66456f695af8e4b1af8a0d0872685dce2d0a89072aa89ac543d865de20fa","outcome":"pass","id":"T-0007","tries":1,"cost_usd":null}', '9910b0fcba37663e78b3a1f95dbb40fbf5266910b35023fab8af5a4b61432c9f', NULL);
INSERT INTO events VALUES ('shop', 37, 1, 1798519487020, 'operator', 'operator', 'gate.verdict', NULL, '{"gate":"plan","plan":"a75a66456f695af8e4b1af8a0d0872685dce2d0a89072aa89ac543d865de20fa","outcome":"pass","id":"T-0007","seats":[36],"round":1,"is_last":false}', '1e047c8f7931ede18fe763cb3ff0697585873ffbd8eec11e669ab4a0b8d35d85', NULL);
INSERT INTO events VALUES ('shop', 38, 1, 1798519487067, 'operator', 'operator', 'task.create', 8, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"8cef2cfca001801261577e4333435f2faef5f2e91037f80b28a88dc2783cfe29","body":"e284f5d710c2559ab6a3f402a7ed10fbe9dd3dcacf43a06a31c8f6d109670e88"}}', '8f7a0018b80f8836c49c8cab5497d01f71011098ec857085eb32ad9096be8127', '{"title":["0aacda39fa68233c3ce90233","Tidy the login"],"body":["70467a4d9ad54089b65aec86",""]}');
INSERT INTO events VALUES ('shop', 39, 1, 1798519487173, '5a7ed43308300e28', 'builder', 'task.claim', 5, '{"rev":2,"set":{"status":"doing","assignee":"5a7ed43308300e28","claimed_at":1798519487172,"repository":"shop","touches":["src/**"]},"from":"todo","holder":"builder"}', 'f70d2e524738d436133eda59e682d53de78cae573e61d69306caa5235aabbc8e', NULL);
INSERT INTO events VALUES ('shop', 40, 1, 1798519487249, '5a7ed43308300e28', 'builder', 'task.handoff', 5, '{"rev":3,"set":{},"digests":{"note":"c89b6766d78241e9603f5ad3e31908d98e918aba4504fb0ec9b222b89fdae497","handoff":"aab45bcfb72670a3b15df8250abf983acd938ef42eb9e6dbe42ff1de5d06a393"}}', '49d084a2dea48ca5a673b9746e07f706635a7f5527a8cedb0c50667a5136707d', '{"note":["d3f22cf8efb07aab88cc05cc","Halves go to the even cent"],"handoff":["a3fe0b34d5b07a9065cdacc6","rounding"]}');
INSERT INTO events VALUES ('shop', 41, 1, 1798519487355, 'operator', 'operator', 'task.import', 9, '{"rev":1,"set":{"status":"todo","priority":0,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"times":{"created_at":1798519487348,"updated_at":1798519487348},"import":"beads","digests":{"title":"85c98d5f4da078f3b9e6d7355396d857b7399bbdcdc290e5bf5cdf0827c8baca","body":"ed97b6ce1f784fd1731765dd09b1a5b74962f6a3c71475451e33d1a46df8fae3","past":"076698d40ddfe8d14e3ace8bae35ca412e836334d4c6ab2bd9fbc3a208c4e826"}}', '1f17fe6d1e2585d9e991c9e67a1293e2a799cd28f234e204cde51bcdffd6fcba', '{"title":["929e05b2435efcfac5dc556e","Gift cards"],"body":["03364c5f521ae832c39b70ad",""],"past":["21c94673361a2cbb1ddc9b42","[{\"action\":\"create\",\"at\":1798519487348,\"by\":\"unknown\",\"rev\":1}]"]}');
INSERT INTO events VALUES ('shop', 42, 1, 1798519487355, 'operator', 'operator', 'task.import', 10, '{"rev":1,"set":{"status":"todo","priority":0,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[9]},"times":{"created_at":1798519487348,"updated_at":1798519487348},"import":"beads","digests":{"title":"9f97d913802f8630695cde62af5029d774c9f4d7a766fcdc672484cad0900966","body":"86d0ce6364f04e75d1fdf1a92c53445a2fa417a62015dab8af024aae4499e5d8","past":"93a2e916152a91f195c55209f3acbdf64c79190d4af50e841ee834ddb8b711aa"}}', '9a0a91c8cf1ac4650ec7a97fefcceecb5c4d8d6d085649edfd35e7fbc9a1d6f6', '{"title":["bc0d8e02f37a64380547b61a","Gift wrap"],"body":["7b2ae81110355d9bd30a62f3",""],"past":["b58edfbcc279251e0bde7698","[{\"action\":\"create\",\"at\":1798519487348,\"by\":\"unknown\",\"rev\":1}]"]}');
INSERT INTO events VALUES ('shop', 43, 1, 1798519488739, 'a18dcd5b1c687f86', 'claude-1', 'task.claim', 3, '{"rev":2,"set":{"status":"doing","assignee":"a18dcd5b1c687f86","claimed_at":1798519488738,"minutes":45,"repository":"shop","touches":["src/cart.py"]},"from":"todo","holder":"claude-1"}', 'a7dd4dd02d1afa47381446b79d4c611dc3774b18cdcb87d4280d017e242247ea', NULL);
INSERT INTO events VALUES ('shop', 44, 1, 1798519489071, '07cf233fd8624d16', 'codex-1', 'task.claim', 8, '{"rev":2,"set":{"status":"doing","assignee":"07cf233fd8624d16","claimed_at":1798519489070,"minutes":45,"repository":"shop","touches":["src/auth/**"],"exclusive":true},"from":"todo","holder":"codex-1"}', '578a75c37f7838f1801ed40721c63e662ae340b568b2d3f9def629f455467ec3', NULL);
INSERT INTO events VALUES ('shop', 45, 1, 1798519489876, 'a18dcd5b1c687f86', 'claude-1', 'agent.report', NULL, '{"digests":{"stage":"417b5823c551c6338521a686388afa13f30b7249fa3783ee5b2038d7d27c1582","note":"dbed9aa689b558bbea0872a402d83b37c9c96ba38a19fa898526aaf37a2650c9"}}', '52aaf9efd266b9d92b53dec369b83f913806bb46717ebb4faea8c88c9e1f36e5', '{"stage":["0ad3051df1073449fef2bcc8","testing"],"note":["2f9f9268964916105f1caf41","Nearly there"]}');
INSERT INTO events VALUES ('shop', 46, 1, 1798519490044, 'a18dcd5b1c687f86', 'claude-1', 'rotation.open', NULL, '{"id":"H-0001","host":"claude","claims":["T-0003"],"runs":[],"session":"claude:e69e1cbb-9978-475d-89ac-3a0a6c76c3c2","orchestrates":true,"digests":{"goal":"797501fa4c543654dd467f84aa1f128a25eed7bbe27912afa7afbb76bf38db6c","remaining":"416580c53ed85a0e5919ca354b9d707b75e614fe23dbc60d11db83a9d3780d01","step1":"4cdbf12092c185e9945389b73e26f94224ec19790774aadda244006ac6c395c5"}}', '3733d99aa0a4259a0efaaf4a4df3c378e2c7b3f7c521ff9095a92d9fd2e0829d', '{"goal":["30c15d742ca65e0401d6e77d","Refunds"],"remaining":["c003680a4f361bff9e32e7fc","The tests"],"step1":["f1357ffcfb81e80e6395a40b","Merge"]}');
INSERT INTO events VALUES ('shop', 47, 1, 1798519490140, '07cf233fd8624d16', 'codex-1', 'task.release', 8, '{"rev":3,"set":{"status":"todo","assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false},"from":"doing","former":"codex-1","digests":{"why":"32e373c3d907284c34ba96dd994016a8be298c6c6e6a52c7bbca1ec43941156d"}}', '2c297f2c7a91139f9dc24a9c5951267eb7103ab15d0ba2759083e34187cc16b1', '{"why":["cb023ae4198f1dce51c77248","the session ended"]}');
INSERT INTO events VALUES ('shop', 48, 1, 1798519490238, 'operator', 'operator', 'mail.send', NULL, '{"id":"m-05v4z55k","thread":"m-05v4z55k","to_project":"shop","to_actor":"5a7ed43308300e28","kind":"message","to":"@builder","reply_to":null,"digests":{"body":"a7bcdadaef30143c0b1b7a228561865377386392e73b05a70c4dc13c7892de10"}}', 'bbd750cfb3d3b8dbfb2a31646f2493fab13c56c4fcda2552a9f51c8e8162c056', '{"body":["b95038a611ed8312e52e2814","Mind the tax"]}');
INSERT INTO events VALUES ('shop', 49, 1, 1798519490306, '5a7ed43308300e28', 'builder', 'mail.send', NULL, '{"id":"m-pk4zhwpz","thread":"m-05v4z55k","to_project":"shop","to_actor":"operator","kind":"message","to":"@operator","reply_to":"m-05v4z55k","digests":{"body":"508d9656e50420bd7384812d49592149b564320ea8d03400ab21d9c2e2ad5dc8"}}', '1feaffdf5bff7564993609b4872f01c4f2f178889192cde0145651774d1c1991', '{"body":["377ee3ce6957a1d8e0887917","I will"]}');
INSERT INTO events VALUES ('shop', 51, 1, 1798519490353, 'operator', 'operator', 'text.redact', NULL, '{"event":50}', '874890080e798c467360a3bfe68e3c0221a47efcaa5a184a0574b60dc3a13caa', NULL);
INSERT INTO events VALUES ('shop', 50, 1, 1798519490330, 'operator', 'operator', 'mail.send', NULL, '{"id":"m-m1hdn05k","thread":"m-m1hdn05k","to_project":"shop","to_actor":"5a7ed43308300e28","kind":"message","to":"@builder","reply_to":null,"digests":{"body":"065005d0bbf3b89a2b73e6359644a90449eb24c81957b0be4a42ad860421710a"}}', '1a9e90047b534201ff213cf590d0d90c8fa9f3313fad53c474eafd94f189d5be', '51');
INSERT INTO events VALUES ('shop', 52, 1, 1798519490368, '5a7ed43308300e28', 'builder', 'notice.post', NULL, '{"expires_at":1798548290368,"digests":{"notice":"b48b1f3630056c59e32e5aa7b5e5cbc74797740ca481f1cd4c24b3150c0e7a55"}}', 'c4bb5e5d8f06717c64f6409497b266e7cb2fd7b58588b7c1f31491ad38c7e775', '{"notice":["504a95e9d4b55991fa1bfeef","Frozen on Friday"]}');
INSERT INTO events VALUES ('shop', 53, 1, 1798519490404, '5a7ed43308300e28', 'builder', 'question.open', NULL, '{"num":1,"blocks":[4],"digests":{"question":"5bc01efe65bb8b53574399c7aa0904c4a7bbbdeb55120b56cfd2802690c869db","option0":"706669722b556cd8ad063e16ea0d78e6544229a82efe68e7877357b1449f6ee6","option1":"bed26c3c5b6430201d48cb7e7ba749216cd7b21846741e313191ee7f16f6bd90"}}', '538d3ce7ba696f2d1785298134d6b103015f3c96d49ae4b111f3bc356dfbaaf2', '{"question":["3b28a93eeddda277dae3ce38","Which bank?"],"option0":["ccd761db3528069cde95ea00","North"],"option1":["eb45b32d560509eb20f2adf6","South"]}');
INSERT INTO events VALUES ('shop', 54, 1, 1798519490439, '5a7ed43308300e28', 'builder', 'question.open', NULL, '{"num":2,"blocks":[],"digests":{"question":"9e52479b433090c0e82d84854d1dd37c0f1e90a87123ee37179f2503dd3c96c8"}}', '9c3d50d3bc67579bdb11e97238290823d097518ac02bc8818e44bceca227b2e7', '{"question":["57fb38ae87c6c8512df68b09","Which currency?"]}');
INSERT INTO events VALUES ('shop', 55, 1, 1798519490458, 'operator', 'operator', 'mail.send', NULL, '{"id":"m-s49hbvwb","thread":"m-s49hbvwb","to_project":"shop","to_actor":"5a7ed43308300e28","kind":"answer","to":"@builder","reply_to":null,"digests":{"body":"8e85d2393e7d0b0c0d65fb27ca9808a4f9c7f309ccdeb099c9744dd2d73a34da","subject":"32fc9af94a110f9f86203679fc51ccbae39ba38def10ffdb4a1ba77660a734cc"}}', 'c8bfd1c29142ec6c30fca78c0db4e7b6f62cfd345e61e2a0ff6c42ed261e6710', '{"body":["e84952532d36a588934e0de0","Euros"],"subject":["bad63f19ce977e913e41f9b6","Q-0002 answered: Which currency?"]}');
INSERT INTO events VALUES ('shop', 56, 1, 1798519490460, 'operator', 'operator', 'question.answered', NULL, '{"num":2,"reply":"m-s49hbvwb","chosen":null}', 'c45541f656c784d4ec4e70e060ee576683946858d46b58fb1aed38048122d2bb', NULL);
INSERT INTO events VALUES ('shop', 57, 1, 1798519490482, '5a7ed43308300e28', 'builder', 'effect.open', NULL, '{"num":1,"effect":"publish","digests":{"target":"2e127afaa571187ac2837092f55fbb91f1095036f9fa7dd2094ad40fd7e45983"}}', 'e1f22dc9f6a251cd6bc52ee4f147084eba7fbbfa70a894c8582c3b870f269745', '{"target":["986fece284526a5817721b85","the price list"]}');
INSERT INTO events VALUES ('shop', 58, 1, 1798519490495, 'operator', 'operator', 'mail.send', NULL, '{"id":"m-2tcsqa97","thread":"m-2tcsqa97","to_project":"shop","to_actor":"5a7ed43308300e28","kind":"answer","to":"@builder","reply_to":null,"digests":{"body":"db5202d5ce6ea0f05b77f3f2d09725b4f033ab28e05af4302469527a903399ae","subject":"0cde2dcaf966577ba5d46bc6c4b6ee96137ac18e3d0dead34dc341d000a2d417"}}', 'ae725e1f23520d328fa8d3158c048936a3a265725db980b45316dc21bc7dd204', '{"body":["ce20cb9a4da82795e2af3481","builder may publish the price list, once, until 2026-12-29T05:44:50.493Z. This message is not the grant: make the same request again, and go ahead only if that succeeds."],"subject":["861b2a41e9cde41b250a39f1","E-0001 approved"]}');
INSERT INTO events VALUES ('shop', 59, 1, 1798519490497, 'operator', 'operator', 'effect.approved', NULL, '{"num":1,"reply":"m-2tcsqa97","expires_at":1798523090493}', 'eeb9bef55966ceca23e48e22a5b811595903658d80426649352dae68e85cfe8e', NULL);
INSERT INTO events VALUES ('shop', 60, 1, 1798519490504, 'operator', 'operator', 'access.denied', NULL, '{"host":"gemini"}', '0429466334bd647a3f38f7863d05acfe97be7fccf08d617df68dc56e62c2fafb', NULL);
INSERT INTO events VALUES ('blog', 1, 1, 1798519490668, 'operator', 'operator', 'project.create', NULL, '{}', '5e94deec915d2cfd8ef01981a3676f5f61722c08563e175d08d5ab0fc0650605', NULL);
INSERT INTO events VALUES ('blog', 2, 1, 1798519490679, 'operator', 'operator', 'project.clone', NULL, '{"repository":"blog"}', 'e1d33eb30190e2fae37ffc861525d340c51ddd81cbd0a23828e37fe706b1a20d', NULL);
INSERT INTO events VALUES ('blog', 3, 1, 1798519490959, 'operator', 'operator', 'token.create', NULL, '{"id":"ana","owner":"ana","role":"agent"}', '1a4d8e49cfafe167dbba9d9a58bccb4ab795ae61d0d8d92238ec40c7d47afef7', NULL);
INSERT INTO events VALUES ('blog', 4, 1, 1798519491055, 'ce5b6a591d5228f8', 'ana', 'project.clone', NULL, '{"repository":"blog","token":"ana"}', 'cb16b53bd72d444ff00ebe12feda1007719dbdc772b39a1a5ed7f5dae6063f58', NULL);
INSERT INTO events VALUES ('blog', 5, 1, 1798519491154, 'operator', 'operator', 'token.create', NULL, '{"id":"metrics","owner":"metrics","role":"agent"}', '7e37e491768ac91a77ef4727c8cf226434bca5c27b13b504b93ef24fe972f148', NULL);
INSERT INTO events VALUES ('blog', 6, 1, 1798519491176, 'operator', 'operator', 'token.revoke', NULL, '{"id":"metrics"}', '3edf0f830fbf4096ee1078d3bf174d9f3e363aa9dd7133a71b8e83c2380ba5b5', NULL);
INSERT INTO events VALUES ('blog', 7, 1, 1798519491224, 'ce5b6a591d5228f8', 'ana', 'task.create', 1, '{"rev":1,"set":{"status":"backlog","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"76014e47d838619096fc9efe5a233b07887f9b4b3e731417e91b19f6436d604d","body":"5f25e1f4d48d0b7dc91defe0baedfadcad969a6b7ba28cec92256d7ba6a3400c"},"token":"ana"}', '266a46d6d5e70b01c5668501adb8119d69127ba2097cbea90c82d6899ff3da6b', '{"title":["3c0ea0544880960f64db71c3","Write about the checkout"],"body":["f3825f976bb72b7f1fdc8763",""]}');
INSERT INTO events VALUES ('blog', 8, 1, 1798519491281, 'ce5b6a591d5228f8', 'ana', 'memory.write', NULL, '{"id":"ana:6635a9a6","token":"ana"}', '28938ce11dd64aac38f806325d1514565c8c09e68fac07fa9ce77dbbd054ee8d', NULL);
INSERT INTO events VALUES ('blog', 9, 1, 1798519491335, 'operator', 'operator', 'mail.send', NULL, '{"id":"m-zn3y26fz","thread":"m-zn3y26fz","to_project":"shop","to_actor":null,"kind":"request","to":"project:shop","reply_to":null,"digests":{"body":"db0348d8d723c9f07b8787a03fe2618e421257280bcce14432ef55fa693f3a9f"}}', '49d456a11740b3d05301d67712a38a8f3c9251630987573fe0f69d72e2aae6d7', '{"body":["f140200e8754caea73026a22","Send us the prices"]}');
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
INSERT INTO results VALUES ('shop', 'operator', 'task_add', 'once', 'ca66271b2b859d36e1a05df11bd9b335635ae51ade8b89ff0e155a0c0835394a', '{"id": "T-0004", "title": "Announce it", "status": "todo", "assignee": null, "rev": 1, "priority": 1, "ready": false, "after": ["T-0003"], "blocked_by": ["T-0003"], "waits_for": [], "parent": null, "band": null, "labels": [], "source": null, "pr": null, "branch": null, "claim": null, "created": "2026-12-29T04:44:46.494Z", "updated": "2026-12-29T04:44:46.494Z"}', NULL);
INSERT INTO results VALUES ('blog', 'ce5b6a591d5228f8', 'task_add', 'retry-48ad4b27eea72b299f8579e2', '440625c0d3c058389bd0bdaabc0c5d24bb758612bfa42a47452aa3301d40b6e6', '{"id": "T-0001", "title": "Write about the checkout", "status": "backlog", "assignee": null, "rev": 1, "priority": 2, "ready": true, "after": [], "blocked_by": [], "waits_for": [], "parent": null, "band": null, "labels": [], "source": null, "pr": null, "branch": null, "claim": null, "created": "2026-12-29T04:44:51.224Z", "updated": "2026-12-29T04:44:51.224Z"}', 1798605891241);
INSERT INTO results VALUES ('blog', 'ce5b6a591d5228f8', 'memory_write', 'retry-11072557b8b1f4b93fcfd774', '853d0724e9c7edbf0b53d3d971a9cf936f32307c3bd1d382b8dcd1c8f1e68b52', '"ana:6635a9a6"', 1798605891293);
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
INSERT INTO actors VALUES ('10eaad504ef40b76', 'run-1', 'run-1', 1, 'run:', NULL, 1, 1798519483045, 'gone', 12655567, 1, NULL, NULL, NULL, '', NULL);
INSERT INTO actors VALUES ('d5e1a233ac89dd0e', 'run-2', 'run-2', 1, 'run:', NULL, 1, 1798519485785, 'gone', 12658307, 1, NULL, NULL, NULL, '', NULL);
INSERT INTO actors VALUES ('operator', 'operator', 'operator', 0, NULL, NULL, 0, 1798519486429, 'gone', 12658952, 0, NULL, NULL, NULL, '', NULL);
INSERT INTO actors VALUES ('5a7ed43308300e28', 'builder', 'builder', 0, NULL, NULL, 0, 1798519487124, 'gone', 12659647, 0, NULL, NULL, NULL, '', NULL);
INSERT INTO actors VALUES ('a18dcd5b1c687f86', 'claude-1', 'claude-1', 1, 'claude:e69e1cbb-9978-475d-89ac-3a0a6c76c3c2', 'gone|12528|gone+1265990', 0, 1798519488551, 'gone', 12661074, 0, 'orchestrator', '/tmp/treadle-release/test_fill_postgresql_0/e69e1cbb-9978-475d-89ac-3a0a6c76c3c2.jsonl', NULL, '', NULL);
INSERT INTO actors VALUES ('07cf233fd8624d16', 'codex-1', 'codex-1', 1, 'codex:2ad97d4e-4c82-4ec7-b3d3-755015e911a4', NULL, 0, 1798519488862, 'gone', 12661384, 1, NULL, NULL, NULL, '', NULL);
INSERT INTO actors VALUES ('ce5b6a591d5228f8', 'ana', 'ana', 0, NULL, NULL, 0, 1798519491076, '', 12663599, 0, NULL, NULL, NULL, 'ana', NULL);
INSERT INTO actors VALUES ('bc9c4c7ddc5ee275', 'metrics', 'metrics', 0, NULL, NULL, 0, 1798519491149, 'gone', 12663671, 0, NULL, NULL, NULL, 'metrics', NULL);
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
INSERT INTO sessions VALUES ('claude:e69e1cbb-9978-475d-89ac-3a0a6c76c3c2', 'a18dcd5b1c687f86');
INSERT INTO sessions VALUES ('codex:2ad97d4e-4c82-4ec7-b3d3-755015e911a4', '07cf233fd8624d16');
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
INSERT INTO presence VALUES ('shop', '5a7ed43308300e28', '/tmp/treadle-release/test_fill_postgresql_0/shop', 'main', 1798519487138, NULL, NULL, 0);
INSERT INTO presence VALUES ('shop', '07cf233fd8624d16', '/tmp/treadle-release/test_fill_postgresql_0/side', 'side', 1798519488869, NULL, NULL, 1798519488869);
INSERT INTO presence VALUES ('shop', 'a18dcd5b1c687f86', '/tmp/treadle-release/test_fill_postgresql_0/shop', 'main', 1798519488553, 45, NULL, 1798519488553);
INSERT INTO presence VALUES ('blog', 'ce5b6a591d5228f8', NULL, NULL, 1798519491214, NULL, NULL, 0);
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
INSERT INTO tasks VALUES ('shop', 1, 4, 1798519475960, 1798519484653, 'done', 2, NULL, NULL, NULL, 'treadle/R-0001-count-to-one', NULL, NULL, NULL, NULL, '[]', 0, 'Count to one', '', NULL, 'done  -1:');
INSERT INTO tasks VALUES ('shop', 2, 3, 1798519484925, 1798519486254, 'todo', 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Count to two', '', NULL, 'todo  -1:');
INSERT INTO tasks VALUES ('shop', 6, 2, 1798519486578, 1798519486611, 'dropped', 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Take cheques', '', NULL, 'dropped  -1:');
INSERT INTO tasks VALUES ('shop', 7, 1, 1798519486644, 1798519486644, 'todo', 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Passkeys', 'Sign in without a password', 'now', 'todo  -1: (deliverables)');
INSERT INTO tasks VALUES ('shop', 5, 3, 1798519486546, 1798519487249, 'doing', 2, 3, NULL, NULL, NULL, '5a7ed43308300e28', 1798519487172, NULL, 'shop', '["src/**"]', 0, 'Round the tax', '', NULL, 'doing 5a7ed43308300e28 -1:');
INSERT INTO tasks VALUES ('shop', 9, 1, 1798519487348, 1798519487348, 'todo', 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Gift cards', '', NULL, 'todo  -1:');
INSERT INTO tasks VALUES ('shop', 10, 1, 1798519487348, 1798519487348, 'todo', 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Gift wrap', '', NULL, 'todo  -1: todo');
INSERT INTO tasks VALUES ('shop', 3, 2, 1798519486437, 1798519488739, 'doing', 2, NULL, NULL, NULL, NULL, 'a18dcd5b1c687f86', 1798519488738, 45, 'shop', '["src/cart.py"]', 0, 'Repair the checkout', 'Zoë''s café 🙂

    indented', NULL, 'doing a18dcd5b1c687f86 45:');
INSERT INTO tasks VALUES ('shop', 8, 3, 1798519487067, 1798519490140, 'todo', 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Tidy the login', '', NULL, 'todo  -1:');
INSERT INTO tasks VALUES ('shop', 4, 1, 1798519486494, 1798519486494, 'todo', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Announce it', '', NULL, 'todo  -1: (answer) doing');
INSERT INTO tasks VALUES ('blog', 1, 1, 1798519491224, 1798519491224, 'backlog', 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Write about the checkout', '', NULL, 'backlog  -1:');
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
INSERT INTO alerts VALUES ('5a7ed43308300e28', 'shop', 43, 3, 'paths', 0);
INSERT INTO alerts VALUES ('5a7ed43308300e28', 'shop', 47, 8, 'released', 0);
CREATE INDEX alerts_by_task ON alerts (project, task);
CREATE TABLE parked (
    actor TEXT NOT NULL,
    project TEXT NOT NULL,
    task BIGINT NOT NULL,
    claim TEXT NOT NULL,
    PRIMARY KEY (actor, project, task)
);
INSERT INTO parked VALUES ('07cf233fd8624d16', 'shop', 8, '{"status": "doing", "minutes": 45, "repository": "shop", "touches": ["src/auth/**"], "exclusive": true, "left_in": "todo"}');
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
INSERT INTO footprints VALUES ('shop', 'shop', 'src/cart.py', '/tmp/treadle-release/test_fill_postgresql_0/shop', 'a18dcd5b1c687f86', 1798519489306, 'a28c00c62bec86073aa24f2be41321cb3c6b3374');
INSERT INTO footprints VALUES ('shop', 'shop', 'src/cart.py', '/tmp/treadle-release/test_fill_postgresql_0/side', '07cf233fd8624d16', 1798519489510, 'a28c00c62bec86073aa24f2be41321cb3c6b3374');
CREATE TABLE said (
    session TEXT NOT NULL,
    topic TEXT NOT NULL,
    at BIGINT NOT NULL,
    PRIMARY KEY (session, topic)
);
INSERT INTO said VALUES ('claude:e69e1cbb-9978-475d-89ac-3a0a6c76c3c2', 'briefing', 1798519488620);
INSERT INTO said VALUES ('codex:2ad97d4e-4c82-4ec7-b3d3-755015e911a4', 'briefing', 1798519488927);
INSERT INTO said VALUES ('claude:e69e1cbb-9978-475d-89ac-3a0a6c76c3c2', 'claim shop 5 1798519487172', 1798519489205);
INSERT INTO said VALUES ('codex:2ad97d4e-4c82-4ec7-b3d3-755015e911a4', 'edits a18dcd5b1c687f86 1798519489306 src/cart.py', 1798519489436);
INSERT INTO said VALUES ('codex:2ad97d4e-4c82-4ec7-b3d3-755015e911a4', 'claim shop 3 1798519488738', 1798519489436);
INSERT INTO said VALUES ('codex:2ad97d4e-4c82-4ec7-b3d3-755015e911a4', 'claim shop 5 1798519487172', 1798519489436);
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
INSERT INTO messages VALUES ('blog', 9, 'm-zn3y26fz', 'm-zn3y26fz', 0, 1798519491335, 'operator', 'shop', NULL, 1799124291334);
INSERT INTO messages VALUES ('shop', 48, 'm-05v4z55k', 'm-05v4z55k', 0, 1798519490238, 'operator', 'shop', '5a7ed43308300e28', 0);
INSERT INTO messages VALUES ('shop', 49, 'm-pk4zhwpz', 'm-05v4z55k', 1, 1798519490306, '5a7ed43308300e28', 'shop', 'operator', 0);
INSERT INTO messages VALUES ('shop', 50, 'm-m1hdn05k', 'm-m1hdn05k', 0, 1798519490330, 'operator', 'shop', '5a7ed43308300e28', 0);
INSERT INTO messages VALUES ('shop', 55, 'm-s49hbvwb', 'm-s49hbvwb', 0, 1798519490458, 'operator', 'shop', '5a7ed43308300e28', 0);
INSERT INTO messages VALUES ('shop', 58, 'm-2tcsqa97', 'm-2tcsqa97', 0, 1798519490495, 'operator', 'shop', '5a7ed43308300e28', 0);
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
INSERT INTO mailboxes VALUES ('blog', 'ce5b6a591d5228f8', 0, 0, 0, 1, NULL, 0);
INSERT INTO mailboxes VALUES ('shop', '07cf233fd8624d16', 0, 0, 0, 0, NULL, 0);
INSERT INTO mailboxes VALUES ('shop', '5a7ed43308300e28', 5, 5, 0, 1, NULL, 0);
INSERT INTO mailboxes VALUES ('shop', 'a18dcd5b1c687f86', 1, 1, 0, 1, NULL, 0);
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
INSERT INTO deliveries VALUES ('shop', '5a7ed43308300e28', 1, 'm-05v4z55k', 0, 0);
INSERT INTO deliveries VALUES ('shop', '5a7ed43308300e28', 2, 'm-m1hdn05k', 0, 0);
INSERT INTO deliveries VALUES ('shop', '5a7ed43308300e28', 3, 'm-s49hbvwb', 0, 0);
INSERT INTO deliveries VALUES ('shop', '5a7ed43308300e28', 4, 'm-2tcsqa97', 0, 0);
INSERT INTO deliveries VALUES ('shop', '5a7ed43308300e28', 5, 'm-zn3y26fz', 0, 0);
INSERT INTO deliveries VALUES ('shop', 'a18dcd5b1c687f86', 1, 'm-zn3y26fz', 0, 0);
INSERT INTO deliveries VALUES ('shop', 'operator', 1, 'm-pk4zhwpz', 0, 0);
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
INSERT INTO requests VALUES ('m-zn3y26fz', 'blog', 'shop', 'open', 1799124291334, NULL, NULL);
CREATE INDEX requests_open ON requests (project, deadline) WHERE state = 'open';
CREATE INDEX requests_by_task ON requests (to_project, task) WHERE task IS NOT NULL;
CREATE INDEX presence_by_actor ON presence (actor, project);
CREATE TABLE notices (
    project TEXT NOT NULL,
    seq BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    PRIMARY KEY (project, seq)
);
INSERT INTO notices VALUES ('shop', 52, 1798548290368);
CREATE INDEX notices_by_expiry ON notices (project, expires_at);
CREATE TABLE watchers (
    project TEXT NOT NULL,
    task BIGINT NOT NULL,
    actor TEXT NOT NULL,
    because BIGINT NOT NULL, 
    PRIMARY KEY (project, task, actor, because)
);
INSERT INTO watchers VALUES ('shop', 3, '5a7ed43308300e28', 5);
INSERT INTO watchers VALUES ('shop', 5, 'a18dcd5b1c687f86', 3);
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
INSERT INTO petitions VALUES ('shop', 'question', 1, 53, '5a7ed43308300e28', 'open', NULL, NULL, NULL);
INSERT INTO petitions VALUES ('shop', 'question', 2, 54, '5a7ed43308300e28', 'answered', 'm-s49hbvwb', NULL, NULL);
INSERT INTO petitions VALUES ('shop', 'effect', 1, 57, '5a7ed43308300e28', 'approved', 'm-2tcsqa97', NULL, 1798523090493);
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
INSERT INTO workplaces VALUES ('shop', '/tmp/treadle-release/test_fill_postgresql_0/side', '07cf233fd8624d16');
CREATE TABLE radar_pairs (
    project TEXT NOT NULL,
    worktree TEXT NOT NULL,
    other TEXT NOT NULL,
    finding TEXT NOT NULL,
    found_at BIGINT NOT NULL,
    tried_at BIGINT NOT NULL,
    PRIMARY KEY (project, worktree, other)
);
INSERT INTO radar_pairs VALUES ('shop', '/tmp/treadle-release/test_fill_postgresql_0/shop', '/tmp/treadle-release/test_fill_postgresql_0/side', '{"paths": ["src/cart.py"], "conflicts": ["src/cart.py"], "unchecked": {}, "state": "e69cd4d0a6d94b0edd7051bb089a05a6cbabe68f07d150bed61a8eaf15d20bc6", "read": ["src/cart.py"]}', 1798519489583, 1798519489583);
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
INSERT INTO conflicts VALUES ('shop', '/tmp/treadle-release/test_fill_postgresql_0/shop', '/tmp/treadle-release/test_fill_postgresql_0/side', 'a18dcd5b1c687f86', '{"codex-1": ["src/cart.py"]}', '[]');
INSERT INTO conflicts VALUES ('shop', '/tmp/treadle-release/test_fill_postgresql_0/side', '/tmp/treadle-release/test_fill_postgresql_0/shop', '07cf233fd8624d16', '{"claude-1": ["src/cart.py"]}', '[]');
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
INSERT INTO runs VALUES ('shop', 1, 1, 'shop', '/tmp/treadle-release/test_fill_postgresql_0/shop/.git', 'operator', '{"task":1,"title":"Count to one","body":"","context":"","lane":{"command":["sh","-c",". /tmp/treadle-release/test_fill_postgresql_0/scripts/library; cat > \"$SHOP/$TREADLE_RUN.$TREADLE_ROUND.$TREADLE_ROLE\"; . \"$SHOP/$TREADLE_TASK\""],"name":"script"},"reviewers":[{"command":["sh","-c",". /tmp/treadle-release/test_fill_postgresql_0/scripts/library; cat > \"$SHOP/$TREADLE_RUN.$TREADLE_ROUND.$TREADLE_ROLE\"; . \"$SHOP/review\""],"name":"judge"}],"bench":{"checks":{"test":"! git grep --line-number BROKEN -- ''*.txt''"},"setup":null,"copy":[],"env":[],"deadline":3600000},"target":"main","deliver":"local","merge":"auto","rounds":1,"review_bytes":200000,"jobs":4,"attempts":2,"base":"f7ac059fb88a7dbdc02ac25e8266b1042bb33724","head":"f7ac059fb88a7dbdc02ac25e8266b1042bb33724","tree":"dcf696fea7e03c09f25e956024e009962c234879","branch":null,"pr":null,"touches":[],"exclusive":false,"read_only":false,"gates_only":false,"needs_plan":false,"shared":false}', '6e847731cf805ab1a0f249b02cb9547925baa70e3d185a2baa8547bc69152aaf', 1798519481088, 1798519484703, 1798519481171, 1798519484635, '10eaad504ef40b76', 'merged', NULL, 'It is in main as a28c00c62b.', NULL, 3, NULL, 29614, 'treadle/R-0001-count-to-one', 'f7ac059fb88a7dbdc02ac25e8266b1042bb33724', 'e4548bc00acc6a80f20dd21e1a42cba67fa49771', NULL, 'dcf696fea7e03c09f25e956024e009962c234879', 1, 1, NULL, 1798519484411, 0, 'a28c00c62bec86073aa24f2be41321cb3c6b3374', 'a28c00c62bec86073aa24f2be41321cb3c6b3374', NULL, 'home:9e0efe37', '9e0efe37', NULL, 0);
INSERT INTO runs VALUES ('shop', 2, 2, 'shop', '/tmp/treadle-release/test_fill_postgresql_0/shop/.git', 'operator', '{"task":2,"title":"Count to two","body":"","context":"","lane":{"command":["sh","-c",". /tmp/treadle-release/test_fill_postgresql_0/scripts/library; cat > \"$SHOP/$TREADLE_RUN.$TREADLE_ROUND.$TREADLE_ROLE\"; . \"$SHOP/spent\""],"name":"spent"},"reviewers":[{"command":["sh","-c",". /tmp/treadle-release/test_fill_postgresql_0/scripts/library; cat > \"$SHOP/$TREADLE_RUN.$TREADLE_ROUND.$TREADLE_ROLE\"; . \"$SHOP/review\""],"name":"judge"}],"bench":{"checks":{"test":"! git grep --line-number BROKEN -- ''*.txt''"},"setup":null,"copy":[],"env":[],"deadline":3600000},"target":"main","deliver":"local","merge":"auto","rounds":1,"review_bytes":200000,"jobs":4,"attempts":2,"base":"a28c00c62bec86073aa24f2be41321cb3c6b3374","head":"a28c00c62bec86073aa24f2be41321cb3c6b3374","tree":"8fe5be45e62384009a2c4561892704d2cc49d156","branch":null,"pr":null,"touches":[],"exclusive":false,"read_only":false,"gates_only":false,"needs_plan":false,"shared":false}', '8937816ea8946f76dbb74156bff100eecca75be162ec40b9158c75b56a1425de', 1798519485267, 1798519486261, 1798519485322, 1798519486240, 'd5e1a233ac89dd0e', 'failed', 'agent_error', 'spent is out of quota, and now paused.', NULL, 3, NULL, 22778, 'treadle/R-0002-count-to-two', 'a28c00c62bec86073aa24f2be41321cb3c6b3374', 'a28c00c62bec86073aa24f2be41321cb3c6b3374', NULL, '8fe5be45e62384009a2c4561892704d2cc49d156', 1, 1, NULL, NULL, 0, NULL, NULL, NULL, 'home:9e0efe37', '9e0efe37', NULL, 0);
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
INSERT INTO verdicts VALUES ('shop', 'e4548bc00acc6a80f20dd21e1a42cba67fa49771', '0f747da6f2840c56d8f5693cd17de509', 11);
INSERT INTO verdicts VALUES ('shop', 'e4548bc00acc6a80f20dd21e1a42cba67fa49771', '2ee5e205ed416d1050ffd54c88dad06e', 12);
INSERT INTO verdicts VALUES ('shop', 'e4548bc00acc6a80f20dd21e1a42cba67fa49771', 'bb53b392ce9dd5e1176d1768139dcea0', 13);
INSERT INTO verdicts VALUES ('shop', '8fe5be45e62384009a2c4561892704d2cc49d156', 'bb53b392ce9dd5e1176d1768139dcea0', 13);
INSERT INTO verdicts VALUES ('shop', 'e4548bc00acc6a80f20dd21e1a42cba67fa49771', '98f89af8ee2ec611a965a60f2dd06591', 14);
INSERT INTO verdicts VALUES ('shop', 'e4548bc00acc6a80f20dd21e1a42cba67fa49771', '5f343ed3bc0938fb7de650e9eae25fa5', 16);
INSERT INTO verdicts VALUES ('shop', '8fe5be45e62384009a2c4561892704d2cc49d156', '5f343ed3bc0938fb7de650e9eae25fa5', 16);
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
INSERT INTO launches VALUES ('shop', 1, 1, 1798519483202, 'script', 'write', NULL, NULL, NULL, NULL, 64);
INSERT INTO launches VALUES ('shop', 1, 2, 1798519484201, 'judge', 'review', NULL, NULL, NULL, NULL, 45);
INSERT INTO launches VALUES ('shop', 2, 1, 1798519486085, 'spent', 'write', NULL, NULL, NULL, NULL, 87);
CREATE TABLE paused_lanes (
    project TEXT NOT NULL,
    lane TEXT NOT NULL,
    resumes_at BIGINT NOT NULL,
    PRIMARY KEY (project, lane)
);
INSERT INTO paused_lanes VALUES ('shop', 'spent', 1798521286184);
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
INSERT INTO rotations VALUES ('shop', 1, 46, 'a18dcd5b1c687f86', 'claude:e69e1cbb-9978-475d-89ac-3a0a6c76c3c2', 'waiting', '55062dda3afeed066563e147', '/tmp/treadle-release/test_fill_postgresql_0/shop');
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
INSERT INTO tokens VALUES ('1f86c6cb0d42bd4fcc2518f80f1fe02ee924474fe3f91d1b07c03ecf6e6607b4', 'ana', 'ana', 'agent', '["blog"]', 1798519490951, NULL);
INSERT INTO tokens VALUES ('40dc2d7ecb68b8e2c00d49abd95dcc674392f13c13e8a252b06a05698807e3bc', 'metrics', 'metrics', 'agent', '["blog"]', 1798519491150, 1798519491173);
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
INSERT INTO memory_files VALUES ('blog', 'ana-note-posts-have-500-words-ddb9.md', 1798519491279, 200, '---
id: "6635a9a6"
agent: "ana"
platform: "cli"
timestamp: "2026-12-29T04:44:51Z"
type: "note"
tier: "hot"
summary: "Posts have 500 words"
project_id: "blog"
session_id: "sess-c9949493"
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
INSERT INTO run_logs VALUES ('shop', 1, '[04:44:43] round 1 of 1: script is working
[04:44:43] committed e4548bc00a: 1 file changed
[04:44:43] checking test
$ ! git grep --line-number BROKEN -- ''*.txt''
[04:44:44] judge is reviewing
{"verdict": "pass", "findings": []}
[04:44:44] merged: It is in main as a28c00c62b.
', 275, 275);
INSERT INTO run_logs VALUES ('shop', 2, '[04:44:46] round 1 of 1: spent is working
[04:44:46] failed (agent_error): spent is out of quota, and now paused.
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
INSERT INTO run_diffs VALUES ('shop', 1, 'f7ac059fb88a7dbdc02ac25e8266b1042bb33724', 'e4548bc00acc6a80f20dd21e1a42cba67fa49771', '["one.txt"]', ' one.txt | 1 +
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
INSERT INTO homes VALUES ('shop', '9e0efe37');
INSERT INTO homes VALUES ('blog', '9e0efe37');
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
CREATE INDEX aliases_by_task ON aliases (project, task);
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
INSERT INTO piles VALUES ('shop', 'doing 5a7ed43308300e28 -1:', 'doing', '5a7ed43308300e28', NULL, 1);
INSERT INTO piles VALUES ('shop', 'doing a18dcd5b1c687f86 45:', 'doing', 'a18dcd5b1c687f86', 45, 1);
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
