PRAGMA journal_mode = WAL;
BEGIN;
CREATE TABLE store (
    id TEXT NOT NULL,
    version INTEGER NOT NULL
);
INSERT INTO store VALUES ('6c88d9a87006a37b', 10);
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
INSERT INTO projects VALUES ('shop', 1, 'shop', '{"name": "custom", "initial": "todo", "statuses": [{"id": "todo", "label": "todo"}, {"id": "doing", "label": "Being done", "active": true}, {"id": "review", "label": "review"}, {"id": "done", "label": "done", "terminal": true}, {"id": "dropped", "label": "dropped", "terminal": true, "failure": true}], "transitions": {"todo": ["doing", "dropped"], "doing": ["todo", "review", "done"], "review": ["doing", "done"], "done": [], "dropped": []}, "on_claim": "doing", "on_release": "todo", "on_done": "review", "on_merge": "done"}', '/tmp/treadle-release/test_fill_postgresql_0/shop/.git', 63, 'b0e419ba5c06a5d6cbc36a285d2043652c5f7f51e124491fc2608737d010c4fe', NULL, NULL, NULL);
INSERT INTO projects VALUES ('blog', 2, 'blog', NULL, NULL, 10, '02e563a2f4bc8416edf09076e5f8073275d333a71939f71097ecfe8d61d44f16', 1798905497376, NULL, NULL);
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
INSERT INTO clones VALUES ('@ana.e8ad917d:/tmp/treadle-release/test_fill_postgresql_0/ana/shop/.git', 'blog', 'blog', '@ana.e8ad917d:/tmp/treadle-release/test_fill_postgresql_0/ana/shop', '/tmp/treadle-release/test_fill_postgresql_0/origin.git', NULL, '{}', NULL, NULL);
CREATE INDEX clones_by_origin ON clones (origin);
CREATE TABLE homes (
    project TEXT NOT NULL,
    machine TEXT NOT NULL,
    PRIMARY KEY (project, machine)
);
INSERT INTO homes VALUES ('shop', 'ca3f75b2');
INSERT INTO homes VALUES ('blog', 'ca3f75b2');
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
INSERT INTO events VALUES ('shop', 1, 1, 1798905494603, 'operator', 'operator', 'project.create', NULL, '{}', '363b83c04cd90a297720bc0136a8a1edf28b23f17dc559c879172e03fd1baf04', NULL);
INSERT INTO events VALUES ('shop', 2, 1, 1798905494606, 'operator', 'operator', 'project.clone', NULL, '{"repository":"shop"}', '34bffee112e0f2b1232d4d9e4f0651c42beaf8a4902c8bac42c1efdf0f1c22d8', NULL);
INSERT INTO events VALUES ('shop', 3, 1, 1798905494633, 'operator', 'operator', 'project.workflow', NULL, '{"digests":{"definition":"18a46cb5fd1e273623e42bde8c32fbaf8cafd15440790bc93444470b78deb80a"}}', 'ad75f002ac8b79c1ddc3c14a0e319d69ef2a390e63da54930b98ba96c83626a6', '{"definition":["e98b87a1620e2de069e1038f","{\"name\": \"custom\", \"initial\": \"todo\", \"statuses\": [{\"id\": \"todo\", \"label\": \"todo\"}, {\"id\": \"doing\", \"label\": \"Being done\", \"active\": true}, {\"id\": \"review\", \"label\": \"review\"}, {\"id\": \"done\", \"label\": \"done\", \"terminal\": true}, {\"id\": \"dropped\", \"label\": \"dropped\", \"terminal\": true, \"failure\": true}], \"transitions\": {\"todo\": [\"doing\", \"dropped\"], \"doing\": [\"todo\", \"review\", \"done\"], \"review\": [\"doing\", \"done\"], \"done\": [], \"dropped\": []}, \"on_claim\": \"doing\", \"on_release\": \"todo\", \"on_done\": \"review\", \"on_merge\": \"done\"}"]}');
INSERT INTO events VALUES ('shop', 4, 1, 1798905494634, 'operator', 'operator', 'task.create', 1, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"criteria":[],"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"e8184a2d4027c281ca898b9e73329827a66981cc967575de90b9e66fcc0de2f3","body":"b5d5ed5d394833e18280b7ed2a19bf7576b89c77d8287c1e4be1bce4370cf80d"}}', 'd7b33be3d3df496d4978caefaec00ff0743ac9271cbbcde61ef0552eec90d337', '{"title":["5c443df55d3b3c4526cbdf71","Count to one"],"body":["8bd7b24f23a02b8340276ddf",""]}');
INSERT INTO events VALUES ('shop', 5, 1, 1798905495428, 'operator', 'operator', 'run.stage', NULL, '{"run":1,"task":1,"digest":"0528c75cbfa8eef4d83f073cdaae9e0d2f8bcda46d9f9e6f9081c25df665c2f9"}', '899c22a5e9656baf535bab271b466cc8a6f14b8d252d605983f837854c00870f', NULL);
INSERT INTO events VALUES ('shop', 6, 1, 1798905495431, 'operator', 'operator', 'run.fire', NULL, '{"run":1,"digest":"0528c75cbfa8eef4d83f073cdaae9e0d2f8bcda46d9f9e6f9081c25df665c2f9"}', '16562e9d6d1c6efe7aa1e789ffdb061249fd03456b79e2dae43e82b05522058e', NULL);
INSERT INTO events VALUES ('shop', 7, 1, 1798905495434, 'operator', 'operator', 'task.claim', 1, '{"rev":2,"set":{"status":"doing","assignee":"464bc9fb5f29a09a","claimed_at":1798905495434},"from":"todo","holder":"run-1"}', '7620d3d4ef828b7f59f328176c692e04dab0ced9ec493dde4fc049ee77bdd257', NULL);
INSERT INTO events VALUES ('shop', 8, 1, 1798905495674, '464bc9fb5f29a09a', 'run-1', 'run.launch', NULL, '{"run":1,"lane":"script","role":"write","epoch":2,"excuse":null,"ended":"exit","status":0}', '1a098c8dc9f7d4a5ecb9e95386ae95d9c2c04b8bfe36163d663e2a98735d5aa0', NULL);
INSERT INTO events VALUES ('shop', 9, 1, 1798905495676, '464bc9fb5f29a09a', 'run-1', 'run.report', NULL, '{"run":1,"round":1,"digests":{"report":"dab8107483b07496be7fcdf9facabd9da54b173731def36cc398002f71536752"}}', '7afe8b92428f12fae5321a4bfaedba6bdf85a062aec10f406243b1bac38dca6d', '{"report":["4f69ace71698041573f05146",""]}');
INSERT INTO events VALUES ('shop', 10, 1, 1798905495712, '464bc9fb5f29a09a', 'run-1', 'run.commit', NULL, '{"run":1,"commit":"a1c4fd57f4e3c235679ef2182f468d205dccf694"}', '1663cf8b8f3f88633f0cf77e397850a61b0ed0182e58e4cdda30f53d9a688bd2', NULL);
INSERT INTO events VALUES ('shop', 11, 1, 1798905495762, '464bc9fb5f29a09a', 'run-1', 'gate.verdict', NULL, '{"run":1,"round":1,"gate":"credentials","commit":"a1c4fd57f4e3c235679ef2182f468d205dccf694","outcome":"pass"}', '4f206d87668fd14b0ff3fe5e54d10eea0e85b40b6893c84c32ec56765c55e24f', NULL);
INSERT INTO events VALUES ('shop', 12, 1, 1798905495770, '464bc9fb5f29a09a', 'run-1', 'gate.verdict', NULL, '{"run":1,"round":1,"gate":"diff","commit":"a1c4fd57f4e3c235679ef2182f468d205dccf694","outcome":"pass"}', '6c27472a71636c4b1ab757cd331ec96d8a088c4f419d1b724f44be61ff40aef0', NULL);
INSERT INTO events VALUES ('shop', 13, 1, 1798905495810, '464bc9fb5f29a09a', 'run-1', 'gate.verdict', NULL, '{"run":1,"round":1,"gate":"check:test","commit":"a1c4fd57f4e3c235679ef2182f468d205dccf694","outcome":"pass","tree":"babf99f2c02afb58bcb182578d4c04b9c9c777a2","sandbox":null}', '9576a13dc472331084abbcb084d8fa6d96421a43329b96e3017ee23690cb259c', NULL);
INSERT INTO events VALUES ('shop', 14, 1, 1798905495832, '464bc9fb5f29a09a', 'run-1', 'gate.verdict', NULL, '{"run":1,"round":1,"gate":"settings","commit":"a1c4fd57f4e3c235679ef2182f468d205dccf694","outcome":"pass"}', '480ce5bc96a31ddc5841aaf7a64ebd88bc37c4188c1dcad73f47053f02331653', NULL);
INSERT INTO events VALUES ('shop', 15, 1, 1798905495877, '464bc9fb5f29a09a', 'run-1', 'run.launch', NULL, '{"run":1,"lane":"judge","role":"review","epoch":2,"excuse":null,"ended":"exit","status":0}', 'f671a66d975b8c7d25416068218ead33e94a67ac36a7363ae87e0ef0205187c1', NULL);
INSERT INTO events VALUES ('shop', 16, 1, 1798905495885, '464bc9fb5f29a09a', 'run-1', 'gate.verdict', NULL, '{"run":1,"round":1,"gate":"review:judge","commit":"a1c4fd57f4e3c235679ef2182f468d205dccf694","outcome":"pass","tree":"babf99f2c02afb58bcb182578d4c04b9c9c777a2"}', '18888345256b0c3a4014824d55d37e4b7381dfba1cc8f332a59b3ff17db12d9a', NULL);
INSERT INTO events VALUES ('shop', 17, 1, 1798905495903, '464bc9fb5f29a09a', 'run-1', 'run.pass', NULL, '{"run":1,"commit":"a1c4fd57f4e3c235679ef2182f468d205dccf694","files":1,"added":1,"removed":0}', '86284cd176c2b418877dd88bde42ff1246e2a3081fca6f6c69cadd66a437f047', NULL);
INSERT INTO events VALUES ('shop', 18, 1, 1798905495903, '464bc9fb5f29a09a', 'run-1', 'task.move', 1, '{"rev":3,"set":{"status":"review"},"from":"doing"}', 'e197e6b656f5f986acadbb4309ec08a3e86cf091fb44093d84f575486559f2d1', NULL);
INSERT INTO events VALUES ('shop', 19, 1, 1798905495951, '464bc9fb5f29a09a', 'run-1', 'run.receipt', NULL, '{"run":1,"task":1,"digest":"0528c75cbfa8eef4d83f073cdaae9e0d2f8bcda46d9f9e6f9081c25df665c2f9","state":"merged","reason":null,"base":"7ecbbb375b19892dea2b85add1c5c6f60a9df65f","head":"a1c4fd57f4e3c235679ef2182f468d205dccf694","merged":"052b3eb0a51f8e9fc19d451367800d21a42b860b","pr":null,"round":1,"files":1,"added":1,"removed":0,"seconds":0,"input_tokens":null,"output_tokens":null,"cost_usd":null,"digests":{"detail":"c62ba5284af81ff1e30950c5fda6d5e0060c509753b918abd4d5fa2810d2bd14"}}', '93ad79343df75c750ef61b30ccccaf6b7b8bba965d39b58ebc331edd5023076d', '{"detail":["6ac49883803da5041d4f1fc0","It is in main as 052b3eb0a5."]}');
INSERT INTO events VALUES ('shop', 20, 1, 1798905495952, '464bc9fb5f29a09a', 'run-1', 'task.merge', 1, '{"rev":4,"set":{"status":"done","branch":"treadle/R-0001-count-to-one","assignee":null,"claimed_at":null},"from":"review","former":"run-1","digests":{"why":"52d2d9d6244856206b593a316571ace592afbb2d0b54e19b588528ab0c9fdb9d"}}', '555666c808f6c528ed111d92a6d757f2ae841f9534455ba46a773b9fac141743', '{"why":["8b7575a7c74fb21c8d423d43","R-0001 merged"]}');
INSERT INTO events VALUES ('shop', 21, 1, 1798905495997, 'operator', 'operator', 'task.create', 2, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"criteria":[],"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"22fec57d7782999da31eaf6afa6844a7825593ebf4ae704481b81ca6829ed933","body":"07e0178c98cb231ce4c1bbe46bed8d12a3693ffb8f38cd156220848d877a421a"}}', 'db9ebdd1402271b33f8ee220d4f8e4e6a70a1e78ace3e36ec5420750e1952293', '{"title":["eaaf7f61eaf73572f0701525","Count to two"],"body":["ededaa62f658fc0abe6b45bf",""]}');
INSERT INTO events VALUES ('shop', 22, 1, 1798905496042, 'operator', 'operator', 'run.stage', NULL, '{"run":2,"task":2,"digest":"fbab75067c8fea908309c8a67cb6bc8fd42d7ff4cb4ecb49ae2bd4c3a6a1b65c"}', '1f48e9e1f2790b021e2adf843e0981750ee7536b85fc6481da858c2f9b87ce0a', NULL);
INSERT INTO events VALUES ('shop', 23, 1, 1798905496045, 'operator', 'operator', 'run.fire', NULL, '{"run":2,"digest":"fbab75067c8fea908309c8a67cb6bc8fd42d7ff4cb4ecb49ae2bd4c3a6a1b65c"}', '1f59daf5e9c96c0e4f0779c4e559074ba862d6efecfde45b78d455fd75a4f4f3', NULL);
INSERT INTO events VALUES ('shop', 24, 1, 1798905496049, 'operator', 'operator', 'task.claim', 2, '{"rev":2,"set":{"status":"doing","assignee":"1e5b91526b6221ce","claimed_at":1798905496048},"from":"todo","holder":"run-2"}', 'da2ff7f85212248873eb4f2e25ec857d022bdfac8af5ea7e7239f8b3bd6a1003', NULL);
INSERT INTO events VALUES ('shop', 25, 1, 1798905496189, '1e5b91526b6221ce', 'run-2', 'run.launch', NULL, '{"run":2,"lane":"spent","role":"write","epoch":2,"excuse":"quota","ended":"exit","status":75}', '433cc4f8e71ec295133dd3468174ac9d53a67d2d60374a2e6be385b0398f915f', NULL);
INSERT INTO events VALUES ('shop', 26, 1, 1798905496190, '1e5b91526b6221ce', 'run-2', 'lane.pause', NULL, '{"lane":"spent","resumes_at":1798907296190}', '763d0720a1073a331881495a9de1e60955d5ee41e551e1d177df796003ab59f0', NULL);
INSERT INTO events VALUES ('shop', 27, 1, 1798905496202, '1e5b91526b6221ce', 'run-2', 'run.receipt', NULL, '{"run":2,"task":2,"digest":"fbab75067c8fea908309c8a67cb6bc8fd42d7ff4cb4ecb49ae2bd4c3a6a1b65c","state":"failed","reason":"agent_error","base":"052b3eb0a51f8e9fc19d451367800d21a42b860b","head":"052b3eb0a51f8e9fc19d451367800d21a42b860b","merged":null,"pr":null,"round":1,"files":0,"added":0,"removed":0,"seconds":0,"input_tokens":null,"output_tokens":null,"cost_usd":null,"digests":{"detail":"a05078179889ff0e02061ac4668bf5e9ad614c439744f9fa7cc35425a4ba41f6"}}', '47766f05449205ca277961f6e59d07cd64993ed24ff9c6ccd08e8f78784ec988', '{"detail":["eb67e5a0620a31ddd8aa8d29","spent is out of quota, and now paused."]}');
INSERT INTO events VALUES ('shop', 28, 1, 1798905496204, '1e5b91526b6221ce', 'run-2', 'task.release', 2, '{"rev":3,"set":{"status":"todo","assignee":null,"claimed_at":null},"from":"doing","former":"run-2","digests":{"why":"bca59de290be32d2cec158c882954129da4fd631a2d4e5a35545aa01f95ba18b"}}', '5a32eb8069db3b778a6283cfccda366f840a93f396c2ad14f4378bf55624aa71', '{"why":["ce636f9aa3804d341e2c7ab8","R-0002 failed: agent_error"]}');
INSERT INTO events VALUES ('shop', 29, 1, 1798905496238, 'operator', 'operator', 'task.create', 3, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"criteria":[],"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":["pay"],"after":[]},"digests":{"title":"851cc8239e54eae0ebc4ae0650ca8a78018efc1997b6c6e9891f6481cccff233","body":"94d3f1d28f08a2d731b403e30302f9084787472def8aa0b831724b18f9431461"}}', '39bae0457b747667e6f6aba1b7ab94bb8e1c2f4a9b215cacf5cbe52550bd447c', '{"title":["4e80b6db297c714d7a12c05b","Repair the checkout"],"body":["d8485e183b9a202852dc9d2a","Zoë''s café 🙂\n\n    indented"]}');
INSERT INTO events VALUES ('shop', 30, 1, 1798905496246, 'operator', 'operator', 'task.create', 4, '{"rev":1,"set":{"status":"todo","priority":1,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"criteria":[],"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[3]},"digests":{"title":"e55b77f9b16bbf8aeb466ba2533848543e4c68ae975c2a4e8d9e4216090b8da6","body":"65e46af6c0c82bc3e2b1ac46acc94892e3393bbafd81bd8155a0a9d71f02ee46"}}', 'de45285d5b83bf3adf17d1343b6b9a30e6f8778d9ac9c3c7c5048a0b10e31c22', '{"title":["924bc0e0bed277d4d98f5c43","Announce it"],"body":["07eab8bae921c1e781c9c0c8",""]}');
INSERT INTO events VALUES ('shop', 31, 1, 1798905496252, 'operator', 'operator', 'task.create', 5, '{"rev":1,"set":{"status":"todo","priority":2,"parent":3,"source":null,"pr":null,"branch":null,"band":null,"criteria":[],"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"fcf72e04c5687104377aabba42241c78a4903bfc0c14ee38bb9038849f11b2a9","body":"be8353edfc80a041b36a33706d9124105a1457d29943a0af69da0250a26ca308"}}', '9e585136d77efe6c5fd28d3b78c63aaa0a2101ddfb767a0c51ea2c47675e29c5', '{"title":["e5a6afb0cafd4e51bc4b911a","Round the tax"],"body":["113eaae26a2c9e7cd881a4b6",""]}');
INSERT INTO events VALUES ('shop', 32, 1, 1798905496256, 'operator', 'operator', 'task.create', 6, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"criteria":[],"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"7bb74791f9e740e5f81c3f5a7714af0fe49efb8debe220c923a380433e5d0f60","body":"721a61e5977afb90ca9bea3bc5f8e0c47d18b2259870a40f07faec46e3bb7c0e"}}', '9f808e1286b4ff2f2ef7b35854c4dd356b13d81e9bf6f7291bf17c93ed4e3e33', '{"title":["2249ffa56ffc3fc820e21fd4","Take cheques"],"body":["b1f5a9c2595c93ad8f3c3f94",""]}');
INSERT INTO events VALUES ('shop', 33, 1, 1798905496261, 'operator', 'operator', 'task.move', 6, '{"rev":2,"set":{"status":"dropped"},"from":"todo"}', '611390ca56d4d4f85d71843b128801719126391bdcad023797fb1470b6c8d155', NULL);
INSERT INTO events VALUES ('shop', 34, 1, 1798905496266, 'operator', 'operator', 'task.create', 7, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":"now","criteria":[],"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"070d34de67c7589836b67239d047510828770f692b5875dbd5c8ade410af45da","body":"a41cf4f96e645bd78fcaef6b85c4967e593dd68c86ca46b3739af8d1bbd4ee8c"}}', '0759282bd25278c57cd9a74c543a0783707b2a5388e10cf073a4755290217f5e', '{"title":["746a3adbbad4201636672d8f","Passkeys"],"body":["a7aa0e7ece6bebdc58c55059","Sign in without a password"]}');
INSERT INTO events VALUES ('shop', 35, 1, 1798905496286, 'operator', 'operator', 'plan.submit', NULL, '{"id":"T-0007","plan":"a75a66456f695af8e4b1af8a0d0872685dce2d0a89072aa89ac543d865de20fa","digests":{"plan":"70eb12fb052ce42bbf512da4d2513a907febb78c4bdc4aa7ad472b8c66a62635"}}', 'a5f232514dc7e4705dba65001d58665a2325a3a5459791ce22594e2fee6f6eb8', '{"plan":["093a321902c74e668dbedc18","1. Store credentials.\n"]}');
INSERT INTO events VALUES ('shop', 36, 1, 1798905496359, 'operator', 'operator', 'gate.verdict', NULL, '{"gate":"judge","plan":"a75a66456f695af8e4b1af8a0d0872685dce2d0a89072aa89ac543d865de20fa","outcome":"pass","id":"T-0007","tries":1,"cost_usd":null}', '13527a8f98856440dc9fb1376fb8f3b14054177f052b02044c5f0f141cb0395d', NULL);
INSERT INTO events VALUES ('shop', 37, 1, 1798905496361, 'operator', 'operator', 'gate.verdict', NULL, '{"gate":"plan","plan":"a75a66456f695af8e4b1af8a0d0872685dce2d0a89072aa89ac543d865de20fa","outcome":"pass","id":"T-0007","seats":[36],"round":1,"is_last":false}', 'e9125ffc42784dda2b90bc5e18f1cb935ceaf0fe5ef61913b288a10c31588321', NULL);
INSERT INTO events VALUES ('shop', 38, 1, 1798905496365, 'operator', 'operator', 'task.create', 8, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"criteria":[],"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"f1fa5ef35ad932c5fcc07d3a4c2efa7ada474f2a940dec482daee470d797679c","body":"a5821ca608e2b717bc98ade36d700fa3c489c4774339a5eec36d41d5d6c2ffea"}}', '8c1a7bfe3994bf34a1a1a9e8c986404c112bc60e329f63960b220c1826b52282', '{"title":["147c4da117e00a5e3f730907","Tidy the login"],"body":["1bcf0b52c59536dd4462b4e0",""]}');
INSERT INTO events VALUES ('shop', 39, 1, 1798905496380, '3511e92d5c33d427', 'builder', 'task.claim', 5, '{"rev":2,"set":{"status":"doing","assignee":"3511e92d5c33d427","claimed_at":1798905496380,"repository":"shop","touches":["src/**"]},"from":"todo","holder":"builder"}', '1f9385c9c10bf53482ebfcc0cddb05079c05632be02cdad1ac4e17fcf41aa571', NULL);
INSERT INTO events VALUES ('shop', 40, 1, 1798905496390, '3511e92d5c33d427', 'builder', 'task.handoff', 5, '{"rev":3,"set":{},"digests":{"note":"7d28afbeaa9fecc7d9d5f4d73e4ebbb1b9bf32f4f22646cbccb3b22ab4950998","handoff":"28cafe58429230915819ad80edf86798f84a650181215601d7c0a1a3aa6bf492"}}', 'd1d79f06e4f2d8046fe1fbeed33090defb51e954e17e4905582f2b8e8c7d9053', '{"note":["96dbb189586468a857d021c2","Halves go to the even cent"],"handoff":["58003c36c284a807a24c4473","rounding"]}');
INSERT INTO events VALUES ('shop', 41, 1, 1798905496408, 'operator', 'operator', 'task.import', 9, '{"rev":1,"set":{"status":"todo","priority":0,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"criteria":[],"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"times":{"created_at":1798905496406,"updated_at":1798905496406},"import":"beads","digests":{"title":"5ec9bbe876a6e725c5feb247b36db30e1ecd95a8ae7a9666965b0ae900a02935","body":"43c57229f79a6279269e98f99ec3ee35fe30f763169ac916f9411cf75c75d2b0","past":"22864b379eedebdd293d3c7f1e52a14cbcd2d6d50112cdb8823551738539bae9"}}', 'df15a612d0bd652cd68ff8951443957763ebbb7d0e6665de96e1833b70106ffa', '{"title":["434a9d2d0bfad9982f0c99c2","Gift cards"],"body":["b376e982a5796ab6531fb2fc",""],"past":["1472e6fd2c210548f868e7d7","[{\"action\":\"create\",\"at\":1798905496406,\"by\":\"unknown\",\"rev\":1}]"]}');
INSERT INTO events VALUES ('shop', 42, 1, 1798905496408, 'operator', 'operator', 'task.import', 10, '{"rev":1,"set":{"status":"todo","priority":0,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"criteria":[],"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[9]},"times":{"created_at":1798905496406,"updated_at":1798905496406},"import":"beads","digests":{"title":"23c27266384e400b558ee207d2bc0b08fd72d4789ac989f72f8ca4a0c00387f3","body":"48b6367a9bce385b1978da819b448cfde244a5f264ed5b5b4ed5d1b4537dd996","past":"28124f6ad2539cf10991c3d4ab9cff62b8fc443f9d1b913ac7107ef3d4b07cf8"}}', '2f9835dcd400666582883c153389acfd9fff00e0816d57d67c086548f4c991a0', '{"title":["212fc488eef07eb456b461c5","Gift wrap"],"body":["a7b10d1812fb9ca1e16b8144",""],"past":["3fd444a0be0c9cef76545898","[{\"action\":\"create\",\"at\":1798905496406,\"by\":\"unknown\",\"rev\":1}]"]}');
INSERT INTO events VALUES ('shop', 43, 1, 1798905496742, '4646cce2a1782c86', 'claude-1', 'task.claim', 3, '{"rev":2,"set":{"status":"doing","assignee":"4646cce2a1782c86","claimed_at":1798905496742,"minutes":45,"repository":"shop","touches":["src/cart.py"]},"from":"todo","holder":"claude-1"}', 'cf416cc58611b64e8195888c397209585338deb3c4480569694c9884e9fa0e40', NULL);
INSERT INTO events VALUES ('shop', 44, 1, 1798905496815, '807dbdd5f37fea82', 'codex-1', 'task.claim', 8, '{"rev":2,"set":{"status":"doing","assignee":"807dbdd5f37fea82","claimed_at":1798905496815,"minutes":45,"repository":"shop","touches":["src/auth/**"],"exclusive":true},"from":"todo","holder":"codex-1"}', '5b6f6351186a33f591513881e3e658b237c5c864673fbb39bdc5d5fe60c13259', NULL);
INSERT INTO events VALUES ('shop', 45, 1, 1798905496984, '4646cce2a1782c86', 'claude-1', 'agent.report', NULL, '{"digests":{"stage":"9632aca1ca27712c58a7f6fbc2f2861f7dff7f83d65d94a4e25b62054065e487","note":"ed7627ce04607f0b4d17568a9e0e5118798bc02cb34dd937071f8352a8a36059"}}', 'ab237570d2231811a2bddc5a208f1d50f3bcd99c4e5c76c616f9c859a58aae96', '{"stage":["0afec4f18e0f8f88891e4711","testing"],"note":["41a134c832a5488928e233b2","Nearly there"]}');
INSERT INTO events VALUES ('shop', 46, 1, 1798905497010, '4646cce2a1782c86', 'claude-1', 'rotation.open', NULL, '{"id":"H-0001","host":"claude","claims":["T-0003"],"runs":[],"session":"claude:8c03e64d-ca51-4e95-8371-c23673921f33","orchestrates":true,"digests":{"goal":"841a84f832de7c499f5a9f895280f40bcd24917ec65872aa5026a8ed5d94dc33","remaining":"d1b279e17941d67dd28853762ba5cf7ab4ed3914b09685b1bc03808c099840c6","step1":"7aaf491736f7442ab4aa7266adc7b2753182839ee2d590b51cb17ba76599dfea"}}', 'eb4fa96c4edb3603ac6a8094370f8b2e14d03caf8a85bf41dcc2e7b115379d7d', '{"goal":["30453f8ee330e4864c1b4d18","Refunds"],"remaining":["73dba14f0a13d4ae3c0fe61c","The tests"],"step1":["36c8721fe83463bd9eb689ad","Merge"]}');
INSERT INTO events VALUES ('shop', 47, 1, 1798905497032, '807dbdd5f37fea82', 'codex-1', 'task.release', 8, '{"rev":3,"set":{"status":"todo","assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false},"from":"doing","former":"codex-1","digests":{"why":"4f97d17e9d69b5be38519f7276e21307fc8cba8f9ceb3310575be58c9b165f40"}}', '337902dd4182ada3cba9049830308e9e010ec31c0928417aed221eb189505b5a', '{"why":["7dead2989dca211ea723678b","the session ended"]}');
INSERT INTO events VALUES ('shop', 48, 1, 1798905497060, '81c603a614094de3', 'author', 'task.create', 11, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"criteria":["A used voucher is refused"],"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"ffa816d102337abc6235030707ef81d4277fa41491545cf57caf1425df6820b4","body":"fc5167dc731b7068bfa6bdc7f2b78b14888df289d88ef737351a1f67b143f9dd"}}', '06bf706fd45d0d761653da346c72b3776d3a4a129df539f5dc723bac1593eee0', '{"title":["c06d28fec82aa777b0cd74ee","Take vouchers"],"body":["b81013b2ebae025d46e10c11",""]}');
INSERT INTO events VALUES ('shop', 49, 1, 1798905497066, '81c603a614094de3', 'author', 'task.claim', 11, '{"rev":2,"set":{"status":"doing","assignee":"81c603a614094de3","claimed_at":1798905497066},"from":"todo","holder":"author"}', '7def6898d07df0302e3ed7e24bf93c739d9912351848a02135a82966a78be3b7', NULL);
INSERT INTO events VALUES ('shop', 50, 1, 1798905497103, '81c603a614094de3', 'author', 'task.finish', 11, '{"rev":3,"set":{"status":"review","branch":"vouchers","assignee":null,"claimed_at":null},"from":"doing","hand_in":{"author":"81c603a614094de3","handle":"author","work":{"repository":"shop","tip":"4a9a9ff8b8617e128000db6b21c19a22541b572b","base":"052b3eb0a51f8e9fc19d451367800d21a42b860b","head":"4a9a9ff8b8617e128000db6b21c19a22541b572b","snapshot":"4a9a9ff8b8617e128000db6b21c19a22541b572b","ref":"refs/treadle/hand-ins/6c88d9a8-1/T-0011","since":1798905497066,"files":1,"added":1,"removed":0,"includes":[]}},"former":"author","digests":{"note":"75eec36739a61f028861271f488ce2de1de2195be2487ab4fecb67856909bcb6","branch":"ac83c26816a8a0cca2e61da7661eb470dbf3e31d617c759f5146317f06cb4489","files":"0c387094ad465e4c463f60c467cad1d913140f85774ce729c672ccd13ca0975d"}}', '8b16d2aaf76d6fbde3ab0f12b9180fa3d92cccd1a8457e1d4a209af0e12f01c0', '{"note":["c5d7301a037dcf489e917443","No expiry yet"],"branch":["942cc7291fae68ef2a8f2829","vouchers"],"files":["5d72ef2584bfab4475dc00c4","vouchers.py"]}');
INSERT INTO events VALUES ('shop', 51, 1, 1798905497114, 'operator', 'operator', 'mail.send', NULL, '{"id":"m-akpnd6zd","thread":"m-akpnd6zd","to_project":"shop","to_actor":"3511e92d5c33d427","kind":"message","to":"@builder","reply_to":null,"digests":{"body":"37dc9213def240ae7b50c4b9e6e7ee7561181bc41594095b478ae260c8a845ab"}}', '91d92d8ce00a5b5773e14cc5c7664a7f4973d2014f10c00ac809e10e5790c999', '{"body":["05c9656fbac6ebc846a1aa4e","Mind the tax"]}');
INSERT INTO events VALUES ('shop', 52, 1, 1798905497125, '3511e92d5c33d427', 'builder', 'mail.send', NULL, '{"id":"m-kg4h5zn9","thread":"m-akpnd6zd","to_project":"shop","to_actor":"operator","kind":"message","to":"@operator","reply_to":"m-akpnd6zd","digests":{"body":"31f6679933918d2e634bc01d38f44e003c70e207e7412943ba94ebd6e4d35c9d"}}', 'fcafe49aa4f1a7338f078244fc51459dd52ffd4474a20940f9c4bd3e2ca17858', '{"body":["f2757dee6f0840e3268290c4","I will"]}');
INSERT INTO events VALUES ('shop', 54, 1, 1798905497133, 'operator', 'operator', 'text.redact', NULL, '{"event":53}', '7bb44e7b65fc6be8fa90bb650e850f68be2aa53ccd06fcc49413ec4093f4fac9', NULL);
INSERT INTO events VALUES ('shop', 53, 1, 1798905497130, 'operator', 'operator', 'mail.send', NULL, '{"id":"m-p2c4w9eh","thread":"m-p2c4w9eh","to_project":"shop","to_actor":"3511e92d5c33d427","kind":"message","to":"@builder","reply_to":null,"digests":{"body":"a929d1fa051966662af5e6c6f6b5fa1f1982ea97895152ba578552153c10b819"}}', 'b41bced3543f59cd23c196baf8b0ef6b1ddd2f06940bb19f045c152dfe084600', '54');
INSERT INTO events VALUES ('shop', 58, 1, 1798905497151, 'operator', 'operator', 'mail.send', NULL, '{"id":"m-m8mhkj8c","thread":"m-m8mhkj8c","to_project":"shop","to_actor":"3511e92d5c33d427","kind":"answer","to":"@builder","reply_to":null,"digests":{"body":"69f4a38555edb5c857d62e297b74c2d9cb66dd6ceda26ce6696c84cc915409c6","subject":"7be88f7a2e7dff40e423441592ec0428fdda11b432758b2695b9c87b6a910f25"}}', '174ddb39e1f7f130a6c48f6d95c01bd843c5f8dc96065e0769b0d47600fc59ba', '{"body":["75df53b4c7fb26ff46e0f190","Euros"],"subject":["56eb8ec77200f03b6249045e","Q-0002 answered: Which currency?"]}');
INSERT INTO events VALUES ('shop', 59, 1, 1798905497152, 'operator', 'operator', 'question.answered', NULL, '{"num":2,"reply":"m-m8mhkj8c","chosen":null}', '7bdf11cddb7d6773c730c3d6a5e5fdc95ff471087919649968b36eb74311e140', NULL);
INSERT INTO events VALUES ('shop', 61, 1, 1798905497159, 'operator', 'operator', 'mail.send', NULL, '{"id":"m-wydf58y2","thread":"m-wydf58y2","to_project":"shop","to_actor":"3511e92d5c33d427","kind":"answer","to":"@builder","reply_to":null,"digests":{"body":"1aacc9b8ec5a3840ea7689937ba66ed5a4951d977724eb5840627f1850f6ec39","subject":"03ab22d884286353f276e0f6f5cc80800da472760d31114b997727068836ffad"}}', '62e3086b5ccb32b6f4f15889f978e54f85659a5f466727439941e52424a93ea7', '{"body":["2cdb7f54fb1ef92395e0c6bc","builder may publish the price list, once, until 2027-01-02T16:58:17.159Z. This message is not the grant: make the same request again, and go ahead only if that succeeds."],"subject":["736882bc491c9d9b7441bcda","E-0001 approved"]}');
INSERT INTO events VALUES ('shop', 62, 1, 1798905497160, 'operator', 'operator', 'effect.approved', NULL, '{"num":1,"reply":"m-wydf58y2","expires_at":1798909097159}', '60a11af33ef35651a1253ad9b283a23c252cdcfc6daac909c4a32d304a26e3ee', NULL);
INSERT INTO events VALUES ('shop', 63, 1, 1798905497163, 'operator', 'operator', 'access.denied', NULL, '{"host":"gemini"}', 'b0e419ba5c06a5d6cbc36a285d2043652c5f7f51e124491fc2608737d010c4fe', NULL);
INSERT INTO events VALUES ('shop', 55, 1, 1798905497136, '3511e92d5c33d427', 'builder', 'notice.post', NULL, '{"expires_at":1798934297136,"digests":{"notice":"534703056c22a15b75dc7afdd9d8a6180be7f3395198c6076e4bcd9ac77c73ab"}}', '4a9c0a6fda3973d5c68e5cd6562a4db06ae251955cc45411bfce68eb507225f4', '{"notice":["7c6fec272733f191050e5dbb","Frozen on Friday"]}');
INSERT INTO events VALUES ('shop', 56, 1, 1798905497141, '3511e92d5c33d427', 'builder', 'question.open', NULL, '{"num":1,"blocks":[4],"digests":{"question":"30d947ff393b361a204de4863e12037f4610e564c99c6006b1319dc0f364a828","option0":"de2598119db8df98c9697ca628365e0333df96ff3394e253ce876152eed9b855","option1":"49008fa96a054291c5e0bd24cca962dce5cdd4bee7bc8e606481896e72e1a28e"}}', '580ae7a6931846bd1f191e40df15715f2951cbe216805f64ed7de601c8ee4acb', '{"question":["ddde51edec6bd691efb6c9c3","Which bank?"],"option0":["b3f4f55497effce03b2f97f7","North"],"option1":["f1a79a68527d795526b5c740","South"]}');
INSERT INTO events VALUES ('shop', 57, 1, 1798905497146, '3511e92d5c33d427', 'builder', 'question.open', NULL, '{"num":2,"blocks":[],"digests":{"question":"94ae65f7b959904aec811e6161cebebe3fc9755a7c53de5ae43b221178176ac7"}}', '54f5d3bdcbac67806000db9e7a7f378e9412a8d227433ff3256f9cce0e00554d', '{"question":["724b2d78274399e9218841f6","Which currency?"]}');
INSERT INTO events VALUES ('shop', 60, 1, 1798905497156, '3511e92d5c33d427', 'builder', 'effect.open', NULL, '{"num":1,"effect":"publish","digests":{"target":"5108ca0415a2f7b5d0d3685c825c31c02f130a4034719c4047ae386b25998308"}}', '5a23ea4633f5c552d7a8f1618f1f4d105c6515bc139a251444175c786c2275d0', '{"target":["211453662c2eb940a41c3012","the price list"]}');
INSERT INTO events VALUES ('blog', 1, 1, 1798905497216, 'operator', 'operator', 'project.create', NULL, '{}', '880ddbd70ee3042946cf32fbc389b55f8b0988f8a7de45845bdc4540015c1b43', NULL);
INSERT INTO events VALUES ('blog', 2, 1, 1798905497219, 'operator', 'operator', 'project.clone', NULL, '{"repository":"blog"}', '95d837d9572564cc353e8582b95c7c7f9036ee49d66a773c0931637dc9a3e85a', NULL);
INSERT INTO events VALUES ('blog', 3, 1, 1798905497291, 'operator', 'operator', 'token.create', NULL, '{"id":"ana","owner":"ana","role":"agent"}', '50d6e6c4aa96ecac7cf900d1537e4c2f354ca57b476844265a107e6c9a2fce7a', NULL);
INSERT INTO events VALUES ('blog', 4, 1, 1798905497316, 'd09d1afda8b8cadb', 'ana', 'project.clone', NULL, '{"repository":"blog","token":"ana"}', 'dd3f3056d15db553027150e97a77f967bf7d77eb74fecc4bcd6c58c40768d7e6', NULL);
INSERT INTO events VALUES ('blog', 5, 1, 1798905497339, 'operator', 'operator', 'token.create', NULL, '{"id":"metrics","owner":"metrics","role":"agent"}', '22e84df2fdcf050abb7d2757a4e7d9cd8be4e253ba961df9045a8de5ad720cc1', NULL);
INSERT INTO events VALUES ('blog', 6, 1, 1798905497347, 'operator', 'operator', 'token.revoke', NULL, '{"id":"metrics"}', 'f94d08fbade2dd895d28abf44f35da9dadb22fc10a2f2769bcd8738e6bf54bcc', NULL);
INSERT INTO events VALUES ('blog', 7, 1, 1798905497355, 'operator', 'operator', 'token.create', NULL, '{"id":"contractor","owner":"contractor","role":"agent"}', 'a10c66ccb0a95bcdf98dc06490cb87a53ed1db4d60c62b8e887b62b4be0d96fa', NULL);
INSERT INTO events VALUES ('blog', 8, 1, 1798905497366, 'd09d1afda8b8cadb', 'ana', 'task.create', 1, '{"rev":1,"set":{"status":"backlog","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"criteria":[],"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"de9c1b5d058499f6ba889c15984d525dd35b87e3dd590f49c1dfe66ffe72297b","body":"1fa750403e1d7359920dbd0feda72316a332bfedc103038aa823b6e83d9d8ab5"},"token":"ana"}', 'abc0c5ee9fc28cb4cf5b578bcd323e61188a5c0b8c1f3465d90c199a56a02e7f', '{"title":["55e5333d6eeec3aeed3484e5","Write about the checkout"],"body":["89573df1f7b804d8b8caebc7",""]}');
INSERT INTO events VALUES ('blog', 9, 1, 1798905497377, 'd09d1afda8b8cadb', 'ana', 'memory.write', NULL, '{"id":"ana:95387b10","token":"ana"}', '191ee2ce5d94ff0ff8bbca9fc5ec1e9828201a10f6349f9cc2e406d51c1b0172', NULL);
INSERT INTO events VALUES ('blog', 10, 1, 1798905497385, 'operator', 'operator', 'mail.send', NULL, '{"id":"m-2n70tkp8","thread":"m-2n70tkp8","to_project":"shop","to_actor":null,"kind":"request","to":"project:shop","reply_to":null,"digests":{"body":"0cb8e27346ca792d70f6d1683e7eb1fb33a1893388540651b13f5748b948ba76"}}', '02e563a2f4bc8416edf09076e5f8073275d333a71939f71097ecfe8d61d44f16', '{"body":["e1fcd7f9a955a0641f129ab1","Send us the prices"]}');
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
INSERT INTO results VALUES ('shop', 'operator', 'task_add', 'once', '3d33d97cf5d9b27c1a616bf16ae9fe23c2098454a25d6ff829530e2806bd7e63', '{"id": "T-0004", "title": "Announce it", "status": "todo", "assignee": null, "rev": 1, "priority": 1, "ready": false, "after": ["T-0003"], "blocked_by": ["T-0003"], "waits_for": [], "parent": null, "band": null, "labels": [], "source": null, "pr": null, "branch": null, "criteria": [], "claim": null, "created": "2027-01-02T15:58:16.246Z", "updated": "2027-01-02T15:58:16.246Z"}', NULL);
INSERT INTO results VALUES ('blog', 'd09d1afda8b8cadb', 'task_add', 'retry-0b6dc8ae9e1cb92fd3ea00f0', 'b0f5c264c5755fd93e6c20f19bc04d48821703fee1d2b5f963e5c6f1c2ad8df6', '{"id": "T-0001", "title": "Write about the checkout", "status": "backlog", "assignee": null, "rev": 1, "priority": 2, "ready": true, "after": [], "blocked_by": [], "waits_for": [], "parent": null, "band": null, "labels": [], "source": null, "pr": null, "branch": null, "criteria": [], "claim": null, "created": "2027-01-02T15:58:17.366Z", "updated": "2027-01-02T15:58:17.366Z"}', 1798991897369);
INSERT INTO results VALUES ('blog', 'd09d1afda8b8cadb', 'memory_write', 'retry-6e393a4814dd92275b73877d', 'ed55b6647207bbd126ed0be3a079d26c53e29f9934c146e640654baea6b4a374', '"ana:95387b10"', 1798991897377);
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
INSERT INTO actors VALUES ('operator', 'operator', 'operator', 0, NULL, NULL, 0, 1798905494601, 'gone', 32732815, 0, NULL, NULL, NULL, '', NULL);
INSERT INTO actors VALUES ('464bc9fb5f29a09a', 'run-1', 'run-1', 1, 'run:', NULL, 1, 1798905495594, 'gone', 32733808, 1, NULL, NULL, NULL, '', NULL);
INSERT INTO actors VALUES ('1e5b91526b6221ce', 'run-2', 'run-2', 1, 'run:', NULL, 1, 1798905496109, 'gone', 32734323, 1, NULL, NULL, NULL, '', NULL);
INSERT INTO actors VALUES ('3511e92d5c33d427', 'builder', 'builder', 0, NULL, NULL, 0, 1798905496374, 'gone', 32734588, 0, NULL, NULL, NULL, '', NULL);
INSERT INTO actors VALUES ('4646cce2a1782c86', 'claude-1', 'claude-1', 1, 'claude:8c03e64d-ca51-4e95-8371-c23673921f33', 'gone|25593|gone+3273462', 0, 1798905496707, 'gone', 32734920, 0, 'orchestrator', '/tmp/treadle-release/test_fill_postgresql_0/8c03e64d-ca51-4e95-8371-c23673921f33.jsonl', NULL, '', NULL);
INSERT INTO actors VALUES ('807dbdd5f37fea82', 'codex-1', 'codex-1', 1, 'codex:e965a620-9b76-495a-b1c4-9a82b9166662', NULL, 0, 1798905496778, 'gone', 32734992, 1, NULL, NULL, NULL, '', NULL);
INSERT INTO actors VALUES ('81c603a614094de3', 'author', 'author', 0, NULL, NULL, 0, 1798905497055, 'gone', 32735269, 0, NULL, NULL, NULL, '', NULL);
INSERT INTO actors VALUES ('d09d1afda8b8cadb', 'ana', 'ana', 0, NULL, NULL, 0, 1798905497321, '', 32735535, 0, NULL, NULL, NULL, 'ana', NULL);
INSERT INTO actors VALUES ('c89fdeac64a927f4', 'metrics', 'metrics', 0, NULL, NULL, 0, 1798905497338, '', 32735552, 0, NULL, NULL, NULL, 'metrics', NULL);
INSERT INTO actors VALUES ('24558b6596fdd357', 'contractor', 'contractor', 0, NULL, NULL, 0, 1798905497354, '', 32735568, 0, NULL, NULL, NULL, 'contractor', NULL);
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
INSERT INTO sessions VALUES ('claude:8c03e64d-ca51-4e95-8371-c23673921f33', '4646cce2a1782c86');
INSERT INTO sessions VALUES ('codex:e965a620-9b76-495a-b1c4-9a82b9166662', '807dbdd5f37fea82');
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
INSERT INTO presence VALUES ('shop', '3511e92d5c33d427', '/tmp/treadle-release/test_fill_postgresql_0/shop', 'main', 1798905496375, NULL, NULL, 0);
INSERT INTO presence VALUES ('shop', '807dbdd5f37fea82', '/tmp/treadle-release/test_fill_postgresql_0/side', 'side', 1798905496779, NULL, NULL, 1798905496779);
INSERT INTO presence VALUES ('shop', '4646cce2a1782c86', '/tmp/treadle-release/test_fill_postgresql_0/shop', 'main', 1798905496707, 45, NULL, 1798905496707);
INSERT INTO presence VALUES ('shop', '81c603a614094de3', '/tmp/treadle-release/test_fill_postgresql_0/vouchers', 'vouchers', 1798905497056, NULL, NULL, 0);
INSERT INTO presence VALUES ('blog', 'd09d1afda8b8cadb', NULL, NULL, 1798905497364, NULL, NULL, 0);
CREATE INDEX presence_by_actor ON presence (actor, project);
CREATE TABLE said (
    session TEXT NOT NULL,
    topic TEXT NOT NULL,
    at BIGINT NOT NULL,
    PRIMARY KEY (session, topic)
);
INSERT INTO said VALUES ('claude:8c03e64d-ca51-4e95-8371-c23673921f33', 'briefing', 1798905496716);
INSERT INTO said VALUES ('codex:e965a620-9b76-495a-b1c4-9a82b9166662', 'briefing', 1798905496788);
INSERT INTO said VALUES ('claude:8c03e64d-ca51-4e95-8371-c23673921f33', 'claim shop 5 1798905496380', 1798905496847);
INSERT INTO said VALUES ('codex:e965a620-9b76-495a-b1c4-9a82b9166662', 'edits 4646cce2a1782c86 1798905496868 src/cart.py', 1798905496896);
INSERT INTO said VALUES ('codex:e965a620-9b76-495a-b1c4-9a82b9166662', 'claim shop 3 1798905496742', 1798905496896);
INSERT INTO said VALUES ('codex:e965a620-9b76-495a-b1c4-9a82b9166662', 'claim shop 5 1798905496380', 1798905496896);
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
INSERT INTO rotations VALUES ('shop', 1, 46, '4646cce2a1782c86', 'claude:8c03e64d-ca51-4e95-8371-c23673921f33', 'waiting', 'd5edd75158abc3c2f3b0ea69', '/tmp/treadle-release/test_fill_postgresql_0/shop');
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
    pile TEXT, criteria TEXT, 
    PRIMARY KEY (project, num)
);
INSERT INTO tasks VALUES ('shop', 1, 4, 1798905494634, 1798905495952, 'done', 2, NULL, NULL, NULL, 'treadle/R-0001-count-to-one', NULL, NULL, NULL, NULL, '[]', 0, 'Count to one', '', NULL, 'done  -1:', NULL);
INSERT INTO tasks VALUES ('shop', 2, 3, 1798905495997, 1798905496204, 'todo', 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Count to two', '', NULL, 'todo  -1:', NULL);
INSERT INTO tasks VALUES ('shop', 6, 2, 1798905496256, 1798905496261, 'dropped', 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Take cheques', '', NULL, 'dropped  -1:', NULL);
INSERT INTO tasks VALUES ('shop', 7, 1, 1798905496266, 1798905496266, 'todo', 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Passkeys', 'Sign in without a password', 'now', 'todo  -1: (deliverables)', NULL);
INSERT INTO tasks VALUES ('shop', 5, 3, 1798905496252, 1798905496390, 'doing', 2, 3, NULL, NULL, NULL, '3511e92d5c33d427', 1798905496380, NULL, 'shop', '["src/**"]', 0, 'Round the tax', '', NULL, 'doing 3511e92d5c33d427 -1:', NULL);
INSERT INTO tasks VALUES ('shop', 9, 1, 1798905496406, 1798905496406, 'todo', 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Gift cards', '', NULL, 'todo  -1:', NULL);
INSERT INTO tasks VALUES ('shop', 10, 1, 1798905496406, 1798905496406, 'todo', 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Gift wrap', '', NULL, 'todo  -1: todo', NULL);
INSERT INTO tasks VALUES ('shop', 3, 2, 1798905496238, 1798905496742, 'doing', 2, NULL, NULL, NULL, NULL, '4646cce2a1782c86', 1798905496742, 45, 'shop', '["src/cart.py"]', 0, 'Repair the checkout', 'Zoë''s café 🙂

    indented', NULL, 'doing 4646cce2a1782c86 45:', NULL);
INSERT INTO tasks VALUES ('shop', 8, 3, 1798905496365, 1798905497032, 'todo', 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Tidy the login', '', NULL, 'todo  -1:', NULL);
INSERT INTO tasks VALUES ('shop', 11, 3, 1798905497060, 1798905497103, 'review', 2, NULL, NULL, NULL, 'vouchers', NULL, NULL, NULL, NULL, '[]', 0, 'Take vouchers', '', NULL, 'review  -1:', '["A used voucher is refused"]');
INSERT INTO tasks VALUES ('shop', 4, 1, 1798905496246, 1798905496246, 'todo', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Announce it', '', NULL, 'todo  -1: (answer) doing', NULL);
INSERT INTO tasks VALUES ('blog', 1, 1, 1798905497366, 1798905497366, 'backlog', 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Write about the checkout', '', NULL, 'backlog  -1:', NULL);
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
INSERT INTO piles VALUES ('shop', 'doing 3511e92d5c33d427 -1:', 'doing', '3511e92d5c33d427', NULL, 1);
INSERT INTO piles VALUES ('shop', 'doing 4646cce2a1782c86 45:', 'doing', '4646cce2a1782c86', 45, 1);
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
INSERT INTO track_plans VALUES ('shop', 7, 35, 'a75a66456f695af8e4b1af8a0d0872685dce2d0a89072aa89ac543d865de20fa', '/tmp/treadle-release/test_fill_postgresql_0/shop', 'plan.md', NULL, 0, 37);
CREATE TABLE alerts (
    actor TEXT NOT NULL,
    project TEXT NOT NULL,
    seq BIGINT NOT NULL,
    task BIGINT NOT NULL,
    reason TEXT NOT NULL,
    told INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (actor, project, seq)
);
INSERT INTO alerts VALUES ('3511e92d5c33d427', 'shop', 43, 3, 'paths', 0);
INSERT INTO alerts VALUES ('3511e92d5c33d427', 'shop', 47, 8, 'released', 0);
CREATE INDEX alerts_by_task ON alerts (project, task);
CREATE TABLE parked (
    actor TEXT NOT NULL,
    project TEXT NOT NULL,
    task BIGINT NOT NULL,
    claim TEXT NOT NULL,
    PRIMARY KEY (actor, project, task)
);
INSERT INTO parked VALUES ('807dbdd5f37fea82', 'shop', 8, '{"status": "doing", "minutes": 45, "repository": "shop", "touches": ["src/auth/**"], "exclusive": true, "left_in": "todo"}');
CREATE TABLE watchers (
    project TEXT NOT NULL,
    task BIGINT NOT NULL,
    actor TEXT NOT NULL,
    because BIGINT NOT NULL, 
    PRIMARY KEY (project, task, actor, because)
);
INSERT INTO watchers VALUES ('shop', 3, '3511e92d5c33d427', 5);
INSERT INTO watchers VALUES ('shop', 5, '4646cce2a1782c86', 3);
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
INSERT INTO footprints VALUES ('shop', 'shop', 'src/cart.py', '/tmp/treadle-release/test_fill_postgresql_0/shop', '4646cce2a1782c86', 1798905496868, '052b3eb0a51f8e9fc19d451367800d21a42b860b');
INSERT INTO footprints VALUES ('shop', 'shop', 'src/cart.py', '/tmp/treadle-release/test_fill_postgresql_0/side', '807dbdd5f37fea82', 1798905496915, '052b3eb0a51f8e9fc19d451367800d21a42b860b');
CREATE TABLE workplaces (
    project TEXT NOT NULL,
    worktree TEXT NOT NULL,
    actor TEXT NOT NULL,
    PRIMARY KEY (project, worktree)
);
INSERT INTO workplaces VALUES ('shop', '/tmp/treadle-release/test_fill_postgresql_0/side', '807dbdd5f37fea82');
INSERT INTO workplaces VALUES ('shop', '/tmp/treadle-release/test_fill_postgresql_0/vouchers', '81c603a614094de3');
CREATE TABLE radar_pairs (
    project TEXT NOT NULL,
    worktree TEXT NOT NULL,
    other TEXT NOT NULL,
    finding TEXT NOT NULL,
    found_at BIGINT NOT NULL,
    tried_at BIGINT NOT NULL,
    PRIMARY KEY (project, worktree, other)
);
INSERT INTO radar_pairs VALUES ('shop', '/tmp/treadle-release/test_fill_postgresql_0/shop', '/tmp/treadle-release/test_fill_postgresql_0/side', '{"paths": ["src/cart.py"], "conflicts": ["src/cart.py"], "unchecked": {}, "state": "7edb91f77ad04a6c6e7349a31819a6fb04dd68908b8139f2397fc8fb6efcb081", "read": ["src/cart.py"], "trunk": null}', 1798905496936, 1798905496936);
INSERT INTO radar_pairs VALUES ('shop', '/tmp/treadle-release/test_fill_postgresql_0/shop', '/tmp/treadle-release/test_fill_postgresql_0/shop', '{"paths": [], "conflicts": [], "unchecked": {}, "state": "b002677de4387c8c3679b368a1edbfbee741301615c8504d6d75a1c70811ccc8", "read": [], "trunk": null}', 1798905496936, 1798905496936);
INSERT INTO radar_pairs VALUES ('shop', '/tmp/treadle-release/test_fill_postgresql_0/side', '/tmp/treadle-release/test_fill_postgresql_0/side', '{"paths": [], "conflicts": [], "unchecked": {}, "state": "b160c99257fad43330eddde4ecefe29811d7bf76266478a2da5763833af7c7f9", "read": [], "trunk": null}', 1798905496936, 1798905496936);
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
INSERT INTO conflicts VALUES ('shop', '/tmp/treadle-release/test_fill_postgresql_0/shop', '/tmp/treadle-release/test_fill_postgresql_0/side', '4646cce2a1782c86', '{"codex-1": ["src/cart.py"]}', '[]');
INSERT INTO conflicts VALUES ('shop', '/tmp/treadle-release/test_fill_postgresql_0/side', '/tmp/treadle-release/test_fill_postgresql_0/shop', '807dbdd5f37fea82', '{"claude-1": ["src/cart.py"]}', '[]');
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
INSERT INTO messages VALUES ('blog', 10, 'm-2n70tkp8', 'm-2n70tkp8', 0, 1798905497385, 'operator', 'shop', NULL, 1799510297385);
INSERT INTO messages VALUES ('shop', 51, 'm-akpnd6zd', 'm-akpnd6zd', 0, 1798905497114, 'operator', 'shop', '3511e92d5c33d427', 0);
INSERT INTO messages VALUES ('shop', 52, 'm-kg4h5zn9', 'm-akpnd6zd', 1, 1798905497125, '3511e92d5c33d427', 'shop', 'operator', 0);
INSERT INTO messages VALUES ('shop', 53, 'm-p2c4w9eh', 'm-p2c4w9eh', 0, 1798905497130, 'operator', 'shop', '3511e92d5c33d427', 0);
INSERT INTO messages VALUES ('shop', 58, 'm-m8mhkj8c', 'm-m8mhkj8c', 0, 1798905497151, 'operator', 'shop', '3511e92d5c33d427', 0);
INSERT INTO messages VALUES ('shop', 61, 'm-wydf58y2', 'm-wydf58y2', 0, 1798905497159, 'operator', 'shop', '3511e92d5c33d427', 0);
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
INSERT INTO mailboxes VALUES ('blog', 'd09d1afda8b8cadb', 0, 0, 0, 1, NULL, 0);
INSERT INTO mailboxes VALUES ('shop', '3511e92d5c33d427', 5, 5, 0, 1, NULL, 0);
INSERT INTO mailboxes VALUES ('shop', '4646cce2a1782c86', 1, 1, 0, 1, NULL, 0);
INSERT INTO mailboxes VALUES ('shop', '807dbdd5f37fea82', 0, 0, 0, 0, NULL, 0);
INSERT INTO mailboxes VALUES ('shop', '81c603a614094de3', 1, 1, 0, 1, NULL, 0);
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
INSERT INTO deliveries VALUES ('shop', '3511e92d5c33d427', 1, 'm-akpnd6zd', 0, 0);
INSERT INTO deliveries VALUES ('shop', '3511e92d5c33d427', 2, 'm-p2c4w9eh', 0, 0);
INSERT INTO deliveries VALUES ('shop', '3511e92d5c33d427', 3, 'm-m8mhkj8c', 0, 0);
INSERT INTO deliveries VALUES ('shop', '3511e92d5c33d427', 4, 'm-wydf58y2', 0, 0);
INSERT INTO deliveries VALUES ('shop', '3511e92d5c33d427', 5, 'm-2n70tkp8', 0, 0);
INSERT INTO deliveries VALUES ('shop', '4646cce2a1782c86', 1, 'm-2n70tkp8', 0, 0);
INSERT INTO deliveries VALUES ('shop', '81c603a614094de3', 1, 'm-2n70tkp8', 0, 0);
INSERT INTO deliveries VALUES ('shop', 'operator', 1, 'm-kg4h5zn9', 0, 0);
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
INSERT INTO requests VALUES ('m-2n70tkp8', 'blog', 'shop', 'open', 1799510297385, NULL, NULL);
CREATE INDEX requests_open ON requests (project, deadline) WHERE state = 'open';
CREATE INDEX requests_by_task ON requests (to_project, task) WHERE task IS NOT NULL;
CREATE TABLE notices (
    project TEXT NOT NULL,
    seq BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    PRIMARY KEY (project, seq)
);
INSERT INTO notices VALUES ('shop', 55, 1798934297136);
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
INSERT INTO petitions VALUES ('shop', 'question', 1, 56, '3511e92d5c33d427', 'open', NULL, NULL, NULL);
INSERT INTO petitions VALUES ('shop', 'question', 2, 57, '3511e92d5c33d427', 'answered', 'm-m8mhkj8c', NULL, NULL);
INSERT INTO petitions VALUES ('shop', 'effect', 1, 60, '3511e92d5c33d427', 'approved', 'm-wydf58y2', NULL, 1798909097159);
CREATE INDEX petitions_by_state ON petitions (project, state, actor);
CREATE TABLE access (
    project TEXT NOT NULL,
    host TEXT NOT NULL,
    state TEXT NOT NULL,
    seq BIGINT NOT NULL, 
    PRIMARY KEY (project, host)
);
INSERT INTO access VALUES ('shop', 'gemini', 'denied', 63);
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
INSERT INTO runs VALUES ('shop', 1, 1, 'shop', '/tmp/treadle-release/test_fill_postgresql_0/shop/.git', 'operator', '{"task":1,"title":"Count to one","body":"","context":"","lane":{"command":["sh","-c",". /tmp/treadle-release/test_fill_postgresql_0/scripts/library; cat > \"$SHOP/$TREADLE_RUN.$TREADLE_ROUND.$TREADLE_ROLE\"; . \"$SHOP/$TREADLE_TASK\""],"name":"script"},"reviewers":[{"command":["sh","-c",". /tmp/treadle-release/test_fill_postgresql_0/scripts/library; cat > \"$SHOP/$TREADLE_RUN.$TREADLE_ROUND.$TREADLE_ROLE\"; . \"$SHOP/review\""],"name":"judge"}],"bench":{"checks":{"test":"! git grep --line-number BROKEN -- ''*.txt''"},"setup":null,"copy":[],"env":[],"deadline":3600000,"sandbox":"auto","sandbox_read":[],"sandbox_write":["/tmp/treadle-release/test_fill_postgresql_0/scripts"]},"target":"main","deliver":"local","merge":"auto","rounds":1,"review_bytes":200000,"jobs":4,"attempts":2,"base":"7ecbbb375b19892dea2b85add1c5c6f60a9df65f","head":"7ecbbb375b19892dea2b85add1c5c6f60a9df65f","tree":"b39766e1b9638fbe23f2b6bd78f33ad52c85caba","branch":null,"pr":null,"touches":[],"exclusive":false,"read_only":false,"gates_only":false,"needs_plan":false,"shared":false,"ci_grace":60000,"criteria":"","rev":1,"hand_in":null,"hand_in_ref":null}', '0528c75cbfa8eef4d83f073cdaae9e0d2f8bcda46d9f9e6f9081c25df665c2f9', 1798905495427, 1798905495956, 1798905495433, 1798905495950, '464bc9fb5f29a09a', 'merged', NULL, 'It is in main as 052b3eb0a5.', NULL, 3, NULL, 20765, 'treadle/R-0001-count-to-one', '7ecbbb375b19892dea2b85add1c5c6f60a9df65f', 'a1c4fd57f4e3c235679ef2182f468d205dccf694', NULL, 'b39766e1b9638fbe23f2b6bd78f33ad52c85caba', 1, 1, NULL, 1798905495907, 0, '052b3eb0a51f8e9fc19d451367800d21a42b860b', '052b3eb0a51f8e9fc19d451367800d21a42b860b', NULL, 'home:ca3f75b2', 'ca3f75b2', NULL, 0);
INSERT INTO runs VALUES ('shop', 2, 2, 'shop', '/tmp/treadle-release/test_fill_postgresql_0/shop/.git', 'operator', '{"task":2,"title":"Count to two","body":"","context":"","lane":{"command":["sh","-c",". /tmp/treadle-release/test_fill_postgresql_0/scripts/library; cat > \"$SHOP/$TREADLE_RUN.$TREADLE_ROUND.$TREADLE_ROLE\"; . \"$SHOP/spent\""],"name":"spent"},"reviewers":[{"command":["sh","-c",". /tmp/treadle-release/test_fill_postgresql_0/scripts/library; cat > \"$SHOP/$TREADLE_RUN.$TREADLE_ROUND.$TREADLE_ROLE\"; . \"$SHOP/review\""],"name":"judge"}],"bench":{"checks":{"test":"! git grep --line-number BROKEN -- ''*.txt''"},"setup":null,"copy":[],"env":[],"deadline":3600000,"sandbox":"auto","sandbox_read":[],"sandbox_write":["/tmp/treadle-release/test_fill_postgresql_0/scripts"]},"target":"main","deliver":"local","merge":"auto","rounds":1,"review_bytes":200000,"jobs":4,"attempts":2,"base":"052b3eb0a51f8e9fc19d451367800d21a42b860b","head":"052b3eb0a51f8e9fc19d451367800d21a42b860b","tree":"babf99f2c02afb58bcb182578d4c04b9c9c777a2","branch":null,"pr":null,"touches":[],"exclusive":false,"read_only":false,"gates_only":false,"needs_plan":false,"shared":false,"ci_grace":60000,"criteria":"","rev":1,"hand_in":null,"hand_in_ref":null}', 'fbab75067c8fea908309c8a67cb6bc8fd42d7ff4cb4ecb49ae2bd4c3a6a1b65c', 1798905496041, 1798905496208, 1798905496047, 1798905496202, '1e5b91526b6221ce', 'failed', 'agent_error', 'spent is out of quota, and now paused.', NULL, 3, NULL, 20492, 'treadle/R-0002-count-to-two', '052b3eb0a51f8e9fc19d451367800d21a42b860b', '052b3eb0a51f8e9fc19d451367800d21a42b860b', NULL, 'babf99f2c02afb58bcb182578d4c04b9c9c777a2', 1, 1, NULL, NULL, 0, NULL, NULL, NULL, 'home:ca3f75b2', 'ca3f75b2', NULL, 0);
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
INSERT INTO verdicts VALUES ('shop', 'a1c4fd57f4e3c235679ef2182f468d205dccf694', 'b83d8a2a00ca57bd749566883c3bc0c6', 11);
INSERT INTO verdicts VALUES ('shop', 'a1c4fd57f4e3c235679ef2182f468d205dccf694', 'e530101542e6810f70d9176c93ceb658', 12);
INSERT INTO verdicts VALUES ('shop', 'a1c4fd57f4e3c235679ef2182f468d205dccf694', 'bb53b392ce9dd5e1176d1768139dcea0', 13);
INSERT INTO verdicts VALUES ('shop', 'babf99f2c02afb58bcb182578d4c04b9c9c777a2', 'bb53b392ce9dd5e1176d1768139dcea0', 13);
INSERT INTO verdicts VALUES ('shop', 'a1c4fd57f4e3c235679ef2182f468d205dccf694', '41b4d1dd5de23f27479497673f9a5953', 14);
INSERT INTO verdicts VALUES ('shop', 'a1c4fd57f4e3c235679ef2182f468d205dccf694', '576f5049adf77464899c13d9a73aad8e', 16);
INSERT INTO verdicts VALUES ('shop', 'babf99f2c02afb58bcb182578d4c04b9c9c777a2', '576f5049adf77464899c13d9a73aad8e', 16);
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
INSERT INTO launches VALUES ('shop', 1, 1, 1798905495657, 'script', 'write', NULL, NULL, NULL, NULL, 12);
INSERT INTO launches VALUES ('shop', 1, 2, 1798905495863, 'judge', 'review', NULL, NULL, NULL, NULL, 12);
INSERT INTO launches VALUES ('shop', 2, 1, 1798905496174, 'spent', 'write', NULL, NULL, NULL, NULL, 11);
CREATE TABLE paused_lanes (
    project TEXT NOT NULL,
    lane TEXT NOT NULL,
    resumes_at BIGINT NOT NULL,
    PRIMARY KEY (project, lane)
);
INSERT INTO paused_lanes VALUES ('shop', 'spent', 1798907296190);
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
INSERT INTO run_logs VALUES ('shop', 1, '[15:58:15] round 1 of 1: script is working
[15:58:15] committed a1c4fd57f4: 1 file changed
[15:58:15] checking test
$ ! git grep --line-number BROKEN -- ''*.txt''
[15:58:15] judge is reviewing
{"verdict": "pass", "findings": []}
[15:58:15] merged: It is in main as 052b3eb0a5.
', 275, 275);
INSERT INTO run_logs VALUES ('shop', 2, '[15:58:16] round 1 of 1: spent is working
[15:58:16] failed (agent_error): spent is out of quota, and now paused.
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
INSERT INTO run_diffs VALUES ('shop', 1, '7ecbbb375b19892dea2b85add1c5c6f60a9df65f', 'a1c4fd57f4e3c235679ef2182f468d205dccf694', '["one.txt"]', ' one.txt | 1 +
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
INSERT INTO tokens VALUES ('9a7f615d0ba8daa0ceec78a39c0d815a545757269a37d33cd356fab06cd12d8b', 'ana', 'ana', 'agent', '["blog"]', 1798905497290, NULL, NULL, 7776000000, 1798905497309);
INSERT INTO tokens VALUES ('c96dcbc98b00234a75779cc96a9128a466a1ad98c47c361013a4efc6d9418c0d', 'metrics', 'metrics', 'agent', '["blog"]', 1798905497339, 1798905497346, NULL, 7776000000, NULL);
INSERT INTO tokens VALUES ('1f38df6fca24a30038e8e408c54f625b9eecd8aeafcd3db0f0724dfe07ff936f', 'contractor', 'contractor', 'agent', '["blog"]', 1798905497355, NULL, 2113401497352, NULL, 1798905497355);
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
INSERT INTO memory_files VALUES ('blog', 'ana-note-posts-have-500-words-23ec.md', 1798905497376, 200, '---
id: "95387b10"
agent: "ana"
platform: "cli"
timestamp: "2027-01-02T15:58:17Z"
type: "note"
tier: "hot"
summary: "Posts have 500 words"
project_id: "blog"
session_id: "sess-91e97b5d"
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
    tip TEXT NOT NULL, 
    PRIMARY KEY (project, seq)
);
INSERT INTO hand_ins VALUES ('shop', 50, 11, '81c603a614094de3', 1798905497103, '4a9a9ff8b8617e128000db6b21c19a22541b572b');
CREATE TABLE backup_files (area TEXT, name BLOB, modified INTEGER, content BLOB);
INSERT INTO backup_files VALUES ('settings', X'636F6E6669672E746F6D6C', 1798905494617647112, X'5B636C61696D735D0A6D696E75746573203D2034350A');
INSERT INTO backup_files VALUES ('memory', X'6275696C6465722D7461736B2D636865636B2D7468652D63656E74732D653335352E6D64', 1798905497182980873, X'2D2D2D0A69643A20223263373061346430220A6167656E743A20226275696C646572220A706C6174666F726D3A2022636C69220A74696D657374616D703A2022323032372D30312D30325431353A35383A31375A220A747970653A20227461736B220A746965723A2022686F74220A73756D6D6172793A2022436865636B207468652063656E7473220A70726F6A6563745F69643A202273686F70220A73657373696F6E5F69643A2022736573732D3830336239663562220A7374617475733A20226F70656E220A61737369676E65645F746F3A2022616E61220A2D2D2D0A0A4279204D6F6E6461792E0A');
INSERT INTO backup_files VALUES ('memory', X'6F70657261746F722D6465636973696F6E2D636172742D746F74616C732D6172652D696E74656765722D63656E74732D363233392E6D64', 1798905497166029850, X'2D2D2D0A69643A20223364366135616365220A6167656E743A20226F70657261746F72220A706C6174666F726D3A2022636C69220A74696D657374616D703A2022323032372D30312D30325431353A35383A31375A220A747970653A20226465636973696F6E220A746965723A2022686F74220A73756D6D6172793A20224361727420746F74616C732061726520696E74656765722063656E7473220A70726F6A6563745F69643A202273686F70220A73657373696F6E5F69643A2022736573732D6464613933323265220A746167733A205B22706179225D0A2D2D2D0A0A466C6F6174732064726966742E0A');
INSERT INTO backup_files VALUES ('memory', X'6F70657261746F722D6465636973696F6E2D636172742D746F74616C732D6172652D696E74656765722D63656E74732D663162652E6D64', 1798905497179397348, X'2D2D2D0A69643A20226132653038346165220A6167656E743A20226F70657261746F72220A706C6174666F726D3A2022636C69220A74696D657374616D703A2022323032372D30312D30325431353A35383A31375A220A747970653A20226465636973696F6E220A746965723A2022686F74220A73756D6D6172793A20224361727420746F74616C732061726520696E74656765722063656E7473220A70726F6A6563745F69643A202273686F70220A73657373696F6E5F69643A2022736573732D6562386436396633220A746167733A205B22706179225D0A726576697365733A20226F70657261746F723A3364366135616365220A2D2D2D0A0A466C6F6174732064726966742C20696E205A6FC3AB277320636166C3A920746F6F2E0A');
INSERT INTO backup_files VALUES ('logs', X'73686F702D3663383864392F522D303030312F6C6F67', 1798905495953437095, X'5B31353A35383A31355D20726F756E642031206F6620313A2073637269707420697320776F726B696E670A5B31353A35383A31355D20636F6D6D697474656420613163346664353766343A20312066696C65206368616E6765640A5B31353A35383A31355D20636865636B696E6720746573740A242021206769742067726570202D2D6C696E652D6E756D6265722042524F4B454E202D2D20272A2E747874270A5B31353A35383A31355D206A7564676520697320726576696577696E670A7B2276657264696374223A202270617373222C202266696E64696E6773223A205B5D7D0A5B31353A35383A31355D206D65726765643A20497420697320696E206D61696E20617320303532623365623061352E0A');
INSERT INTO backup_files VALUES ('logs', X'73686F702D3663383864392F522D303030322F6C6F67', 1798905496205437107, X'5B31353A35383A31365D20726F756E642031206F6620313A207370656E7420697320776F726B696E670A5B31353A35383A31365D206661696C656420286167656E745F6572726F72293A207370656E74206973206F7574206F662071756F74612C20616E64206E6F77207061757365642E0A');
COMMIT;
