PRAGMA journal_mode = WAL;
BEGIN;
CREATE TABLE store (
    id TEXT NOT NULL,
    version INTEGER NOT NULL
);
INSERT INTO store VALUES ('6f64e2c5222a69cd', 10);
CREATE TABLE projects (
    id TEXT PRIMARY KEY,
    number INTEGER NOT NULL UNIQUE,
    repository TEXT NOT NULL, 
    workflow TEXT, 
    workflow_from TEXT, 
    head_seq BIGINT NOT NULL DEFAULT 0,
    head_hash TEXT NOT NULL DEFAULT ''
, memory_version BIGINT, moved_to TEXT, mover TEXT);
INSERT INTO projects VALUES ('blog', 2, 'blog', NULL, NULL, 10, '8e68c1312d08dc8951d00e5c54817eb8128b14e1a21f4b31d99dc3a7cc5fd8f9', 1798885476365, NULL, NULL);
INSERT INTO projects VALUES ('shop', 1, 'shop', '{"name": "custom", "initial": "todo", "statuses": [{"id": "todo", "label": "todo"}, {"id": "doing", "label": "Being done", "active": true}, {"id": "review", "label": "review"}, {"id": "done", "label": "done", "terminal": true}, {"id": "dropped", "label": "dropped", "terminal": true, "failure": true}], "transitions": {"todo": ["doing", "dropped"], "doing": ["todo", "review", "done"], "review": ["doing", "done"], "done": [], "dropped": []}, "on_claim": "doing", "on_release": "todo", "on_done": "review", "on_merge": "done"}', '/tmp/treadle-release/test_fill_postgresql_0/shop/.git', 60, '6938fa42116196e7444f75ac6bcf04fe6c721a211fa81441f943204dfb838846', NULL, NULL, NULL);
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
INSERT INTO clones VALUES ('@ana.ef9018cf:/tmp/treadle-release/test_fill_postgresql_0/ana/shop/.git', 'blog', 'blog', '@ana.ef9018cf:/tmp/treadle-release/test_fill_postgresql_0/ana/shop', '/tmp/treadle-release/test_fill_postgresql_0/origin.git', NULL, '{}', NULL, NULL);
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
INSERT INTO events VALUES ('shop', 1, 1, 1798885473506, 'operator', 'operator', 'project.create', NULL, '{}', 'ad2b5a6637c11ce5af8aaffbbaed3dfc2ba9b571802e81a3af992fcb7db543c2', NULL);
INSERT INTO events VALUES ('shop', 2, 1, 1798885473509, 'operator', 'operator', 'project.clone', NULL, '{"repository":"shop"}', 'bcb2d824baa6612a40038e481693f81e9aea7967fa658c8653ffdd95fe262602', NULL);
INSERT INTO events VALUES ('shop', 3, 1, 1798885473538, 'operator', 'operator', 'project.workflow', NULL, '{"digests":{"definition":"06882351418903c7a156515c4bcb3d977ce52a94cd3e05d1d06fc4557a8023b5"}}', 'f0fe54d792184dad98e302fa4d5404834f9d64f827d69e477fc507d1a8fd60dd', '{"definition":["247175f1530f4a3e064a5561","{\"name\": \"custom\", \"initial\": \"todo\", \"statuses\": [{\"id\": \"todo\", \"label\": \"todo\"}, {\"id\": \"doing\", \"label\": \"Being done\", \"active\": true}, {\"id\": \"review\", \"label\": \"review\"}, {\"id\": \"done\", \"label\": \"done\", \"terminal\": true}, {\"id\": \"dropped\", \"label\": \"dropped\", \"terminal\": true, \"failure\": true}], \"transitions\": {\"todo\": [\"doing\", \"dropped\"], \"doing\": [\"todo\", \"review\", \"done\"], \"review\": [\"doing\", \"done\"], \"done\": [], \"dropped\": []}, \"on_claim\": \"doing\", \"on_release\": \"todo\", \"on_done\": \"review\", \"on_merge\": \"done\"}"]}');
INSERT INTO events VALUES ('shop', 4, 1, 1798885473539, 'operator', 'operator', 'task.create', 1, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"4f9b129c2b8fab58c6f9ad486b5f648e996904dc01a3d7a21de9613c35084ee3","body":"69634c9afe48b1ae7ded7cdedee12c790d5bcb68f944179153cb5a9a9097ae93"}}', '7cd77780003110afb3082ef1fee227ce0fb5cdbfd539e14239be482cb63986dc', '{"title":["fba2f65d10f636c80401f333","Count to one"],"body":["faf047943f458b31efa33426",""]}');
INSERT INTO events VALUES ('shop', 5, 1, 1798885474324, 'operator', 'operator', 'run.stage', NULL, '{"run":1,"task":1,"digest":"3fac3149215199b8f4bac906a9d8cb0825033c7e98d6e6b0124d8901c11686c1"}', 'c7066dcf898f2d5feb895cdefb39aa29bc539775219a8c5e74878193a42a180d', NULL);
INSERT INTO events VALUES ('shop', 6, 1, 1798885474327, 'operator', 'operator', 'run.fire', NULL, '{"run":1,"digest":"3fac3149215199b8f4bac906a9d8cb0825033c7e98d6e6b0124d8901c11686c1"}', '27cebd80d7a9e9108299712dcf4d4d45bb52253cf5a2cb03cf32489ac83bc718', NULL);
INSERT INTO events VALUES ('shop', 7, 1, 1798885474330, 'operator', 'operator', 'task.claim', 1, '{"rev":2,"set":{"status":"doing","assignee":"5770331755cb55c7","claimed_at":1798885474329},"from":"todo","holder":"run-1"}', '8abf2ffaaf9ae60b7181f58be51f75720d1ef5c0195a1472cdf30d22bba861fe', NULL);
INSERT INTO events VALUES ('shop', 8, 1, 1798885474572, '5770331755cb55c7', 'run-1', 'run.launch', NULL, '{"run":1,"lane":"script","role":"write","epoch":2,"excuse":null,"ended":"exit","status":0}', '752280055f6a62aa344d3b425921e73e59d3da6c2a57277037f73fd6590dc8b5', NULL);
INSERT INTO events VALUES ('shop', 9, 1, 1798885474574, '5770331755cb55c7', 'run-1', 'run.report', NULL, '{"run":1,"round":1,"digests":{"report":"d7539ae6b21796832980294a20939023f40768f41d908f9e335b0a330d231466"}}', 'ef2a3527f7f78a95ff3135465bf7f9b802e51db64135d7a2469ff219adc10d67', '{"report":["02c10720ce67f2a145226766",""]}');
INSERT INTO events VALUES ('shop', 10, 1, 1798885474607, '5770331755cb55c7', 'run-1', 'run.commit', NULL, '{"run":1,"commit":"bfad3b586d61749de53c5135ba4149d6c1e7ec49"}', 'b25255ad1e1688cd41b6af805cf58d3994112a4906197cda19434c06a0595126', NULL);
INSERT INTO events VALUES ('shop', 11, 1, 1798885474647, '5770331755cb55c7', 'run-1', 'gate.verdict', NULL, '{"run":1,"round":1,"gate":"credentials","commit":"bfad3b586d61749de53c5135ba4149d6c1e7ec49","outcome":"pass"}', 'a9fa4f6d068c5bde1e03ed63ad87133360452b1949a8742c99a93e4480499f04', NULL);
INSERT INTO events VALUES ('shop', 12, 1, 1798885474654, '5770331755cb55c7', 'run-1', 'gate.verdict', NULL, '{"run":1,"round":1,"gate":"diff","commit":"bfad3b586d61749de53c5135ba4149d6c1e7ec49","outcome":"pass"}', '04b43f149a9c2f1cc9870d8e58bd6dbec02b7821e9df228da40ed511db3147a2', NULL);
INSERT INTO events VALUES ('shop', 13, 1, 1798885474689, '5770331755cb55c7', 'run-1', 'gate.verdict', NULL, '{"run":1,"round":1,"gate":"check:test","commit":"bfad3b586d61749de53c5135ba4149d6c1e7ec49","outcome":"pass","tree":"babf99f2c02afb58bcb182578d4c04b9c9c777a2","sandbox":null}', 'bfb9bc09f4533df35caa274d86601f911eb1666a5e01531cc6d5a4ce38e0a839', NULL);
INSERT INTO events VALUES ('shop', 14, 1, 1798885474710, '5770331755cb55c7', 'run-1', 'gate.verdict', NULL, '{"run":1,"round":1,"gate":"settings","commit":"bfad3b586d61749de53c5135ba4149d6c1e7ec49","outcome":"pass"}', '6e06296bc41977916a931f74d03f2f17aac2059e7b9d7f78af76d819dadc7ea2', NULL);
INSERT INTO events VALUES ('shop', 15, 1, 1798885474751, '5770331755cb55c7', 'run-1', 'run.launch', NULL, '{"run":1,"lane":"judge","role":"review","epoch":2,"excuse":null,"ended":"exit","status":0}', '80df8a4ecd959c2a9b9cce0b4b73bd70a4dad4d2151a9588399ae8a7c137cce2', NULL);
INSERT INTO events VALUES ('shop', 16, 1, 1798885474758, '5770331755cb55c7', 'run-1', 'gate.verdict', NULL, '{"run":1,"round":1,"gate":"review:judge","commit":"bfad3b586d61749de53c5135ba4149d6c1e7ec49","outcome":"pass","tree":"babf99f2c02afb58bcb182578d4c04b9c9c777a2"}', '2936ceb5fa0857cb1b9e81253b4710983dbedd935f3db5d9758539e9bbee69ca', NULL);
INSERT INTO events VALUES ('shop', 17, 1, 1798885474771, '5770331755cb55c7', 'run-1', 'run.pass', NULL, '{"run":1,"commit":"bfad3b586d61749de53c5135ba4149d6c1e7ec49"}', '09360992afb6f2bedb652df13560b9348b2978cd72ddcfe1edcb09b44071326a', NULL);
INSERT INTO events VALUES ('shop', 18, 1, 1798885474772, '5770331755cb55c7', 'run-1', 'task.move', 1, '{"rev":3,"set":{"status":"review"},"from":"doing"}', '791c434027cf4c021879476e515dd5432f1c561b71f4929765e5ab89d4aa3819', NULL);
INSERT INTO events VALUES ('shop', 19, 1, 1798885474814, '5770331755cb55c7', 'run-1', 'run.receipt', NULL, '{"run":1,"task":1,"digest":"3fac3149215199b8f4bac906a9d8cb0825033c7e98d6e6b0124d8901c11686c1","state":"merged","reason":null,"base":"74a715dc89ede5750f28ba7fad4c60302a726611","head":"bfad3b586d61749de53c5135ba4149d6c1e7ec49","merged":"4abbd518f8f9224f58d3fd75a6bf38c5315df60f","pr":null,"round":1,"seconds":0,"input_tokens":null,"output_tokens":null,"cost_usd":null,"digests":{"detail":"01de456e79b76e1b9392d8f358ed523407f4fea1e1715845701a64f973858a8d"}}', 'ddf1eb6d427758715f947bddc180ff3ef3dc7f14b43ab850b3be4e7ab7d57da1', '{"detail":["d4d9abd56a86b02b41406c9b","It is in main as 4abbd518f8."]}');
INSERT INTO events VALUES ('shop', 20, 1, 1798885474816, '5770331755cb55c7', 'run-1', 'task.merge', 1, '{"rev":4,"set":{"status":"done","branch":"treadle/R-0001-count-to-one","assignee":null,"claimed_at":null},"from":"review","former":"run-1","digests":{"why":"10f5108b9f90b5d781abc1c780304ef0e5528c5141051002ab2aa73d3b4b72fa"}}', '6aa410bd94f89294d28f80456953c78867b05394d20f8be180d9f28ab51620bb', '{"why":["819c9f8f6b1ffa170fc800b3","R-0001 merged"]}');
INSERT INTO events VALUES ('shop', 21, 1, 1798885474867, 'operator', 'operator', 'task.create', 2, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"2ead3d9fd95b78e7bd515b9779339f7d2c2ef22d38e95009ee333feca77c05ee","body":"3e0b74812008b5a659a67d8a8cbe9f4defa15c2902434fffe9e53b81e3fd0f5b"}}', '4ea279c0c68ecc737f054af7bb90114f5c6eab58c063e266debec916ff392058', '{"title":["be5a68b0f82049916bb33661","Count to two"],"body":["43ba61478c243f661f0c5548",""]}');
INSERT INTO events VALUES ('shop', 22, 1, 1798885474908, 'operator', 'operator', 'run.stage', NULL, '{"run":2,"task":2,"digest":"c9ded50503cfcb4bbf9796c1ec34f2a51c4ffbe8e4a7bcd08b71b0493b8227c9"}', '19b77502670d56c1d3c389ab65a7273b303c41e110c228b1ca568728cf85f38a', NULL);
INSERT INTO events VALUES ('shop', 23, 1, 1798885474910, 'operator', 'operator', 'run.fire', NULL, '{"run":2,"digest":"c9ded50503cfcb4bbf9796c1ec34f2a51c4ffbe8e4a7bcd08b71b0493b8227c9"}', 'eaddf1b9ff44b60ffcf24c310109635c63edbe7998bf055a0653cb0cfcfd7f92', NULL);
INSERT INTO events VALUES ('shop', 24, 1, 1798885474913, 'operator', 'operator', 'task.claim', 2, '{"rev":2,"set":{"status":"doing","assignee":"dfee5f9699093975","claimed_at":1798885474913},"from":"todo","holder":"run-2"}', '22c20860d3fdfcf0a5c2591086c8062fd26992e48db216ccdaffae0242245302', NULL);
INSERT INTO events VALUES ('shop', 25, 1, 1798885475038, 'dfee5f9699093975', 'run-2', 'run.launch', NULL, '{"run":2,"lane":"spent","role":"write","epoch":2,"excuse":"quota","ended":"exit","status":75}', '7d4b055adb72c7cf004168bc22dc3166db51c104c2e65f759b73dc493230798a', NULL);
INSERT INTO events VALUES ('shop', 26, 1, 1798885475039, 'dfee5f9699093975', 'run-2', 'lane.pause', NULL, '{"lane":"spent","resumes_at":1798887275038}', '5e2a97a5d4c4c9d3d7d2dab9d7273c8eb99b11df432933617548491d10340ce9', NULL);
INSERT INTO events VALUES ('shop', 27, 1, 1798885475046, 'dfee5f9699093975', 'run-2', 'run.receipt', NULL, '{"run":2,"task":2,"digest":"c9ded50503cfcb4bbf9796c1ec34f2a51c4ffbe8e4a7bcd08b71b0493b8227c9","state":"failed","reason":"agent_error","base":"4abbd518f8f9224f58d3fd75a6bf38c5315df60f","head":"4abbd518f8f9224f58d3fd75a6bf38c5315df60f","merged":null,"pr":null,"round":1,"seconds":0,"input_tokens":null,"output_tokens":null,"cost_usd":null,"digests":{"detail":"0ae08f41c6e345e50b61bf8b3fb4590def7138516169c89374845a2b6700492b"}}', 'afca4a74c5a064b1717dbfd430d85a336eb063952cf8dfc3526c5d98038a223b', '{"detail":["4c8a40da9fd111ff5b37fd7f","spent is out of quota, and now paused."]}');
INSERT INTO events VALUES ('shop', 28, 1, 1798885475048, 'dfee5f9699093975', 'run-2', 'task.release', 2, '{"rev":3,"set":{"status":"todo","assignee":null,"claimed_at":null},"from":"doing","former":"run-2","digests":{"why":"dd11a837ec3ee72ea47e5e2cba9f763c15fb463b3bee2629df4f9a97755e9ee2"}}', '74b06a5d51a515d4ca060bc5b62a633f05c170d4315684c518cedbd1a32263d7', '{"why":["0d4e99eec90d72bb846e66a6","R-0002 failed: agent_error"]}');
INSERT INTO events VALUES ('shop', 29, 1, 1798885475085, 'operator', 'operator', 'task.create', 3, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":["pay"],"after":[]},"digests":{"title":"7301691835d9ad1e3cc48f4bffd70da96523f290ec2be5e22e04a22fcdb5dcc1","body":"2f5fabeafe4f02ea661fc57a7ce5fdef251d3193e9613e861e46de385a3fdf66"}}', '94f0b055490fe4a4df07d4af70bcaf45b292794c630880bdc9721f86a1c349c6', '{"title":["3a528979d594278c59e30afe","Repair the checkout"],"body":["3f7fb14a9693f003fea5471a","Zoë''s café 🙂\n\n    indented"]}');
INSERT INTO events VALUES ('shop', 30, 1, 1798885475092, 'operator', 'operator', 'task.create', 4, '{"rev":1,"set":{"status":"todo","priority":1,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[3]},"digests":{"title":"37a120b64a9cd755ebab60babf687aaadf674b7b8429f390516efbf3e3cfd7eb","body":"5c0bbf46e3e109e9fba0ee364657ccdba632539c5f9adaf07dfcdf4764efda42"}}', '217979be1d16b1b6067d1eb3a5c6f34c47051149261d906969cdb024a4810e15', '{"title":["b055313b5b33135397fd86a4","Announce it"],"body":["684d740cf25bf6f577734f46",""]}');
INSERT INTO events VALUES ('shop', 31, 1, 1798885475097, 'operator', 'operator', 'task.create', 5, '{"rev":1,"set":{"status":"todo","priority":2,"parent":3,"source":null,"pr":null,"branch":null,"band":null,"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"c181443d6df23f9a81fc7a04c72f911bef099f5883009eb66541c83045c5a425","body":"28cf901c3d57b2bf4dae3eaa2911f459c01fcb01cb45dddf70d0f2b370ae0324"}}', 'bb9a01f7abb8638dc0ca2453eb823aab7a3fac213cf947bb06b5f222e208356d', '{"title":["2e74244f27f1c86d00df2697","Round the tax"],"body":["4e58e3a758edf47494d32b00",""]}');
INSERT INTO events VALUES ('shop', 32, 1, 1798885475100, 'operator', 'operator', 'task.create', 6, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"758d2176c05844bd1ecc84638f31f649ecf72dd9c9387376f550ce9222116467","body":"ae92ae0e476fadc3e4ada49d7119ca271b98cc2c1e75d8cd0b211cb9b6715355"}}', '5f3788128e60ea9bb2eca6a3d79f87881b66a262d290a16abb09a5d5a8a08dcc', '{"title":["aee77edfbd304401a3c017a4","Take cheques"],"body":["139a8870fa2ab1bfcd84fd5a",""]}');
INSERT INTO events VALUES ('shop', 33, 1, 1798885475104, 'operator', 'operator', 'task.move', 6, '{"rev":2,"set":{"status":"dropped"},"from":"todo"}', 'f9b445bf64573f81dd90a416e2c46f2f206124dd739d9e745f6cdafe1386044b', NULL);
INSERT INTO events VALUES ('shop', 34, 1, 1798885475108, 'operator', 'operator', 'task.create', 7, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":"now","assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"93bb55b2e9c29b0d7084d01cf0a35d6c999ac00216f90ae70dee598b603d099d","body":"0635b1baa5cb6dd59c6928ba72fb0bef2cf517d2987d42b6c20a39db935301d1"}}', '1db8454ffbe1bb45d8a2cc1fa92968f4c7421b63784d9a894c5df5c0c946c850', '{"title":["c715aa749424099c38a9db9e","Passkeys"],"body":["0855e43c6c1992aec84c69ce","Sign in without a password"]}');
INSERT INTO events VALUES ('shop', 35, 1, 1798885475137, 'operator', 'operator', 'plan.submit', NULL, '{"id":"T-0007","plan":"a75a66456f695af8e4b1af8a0d0872685dce2d0a89072aa89ac543d865de20fa","digests":{"plan":"8d10092c7d27bc1cb35887d88ddf007d3d1b54a788280f7f73b92ff485b3cc70"}}', 'ae71d52ed5f752e1348286eca6638c0309176cc2f3ad3ea4f439d2a3cf5c2d2d', '{"plan":["aaeee6fc6216020b417372a2","1. Store credentials.\n"]}');
INSERT INTO events VALUES ('shop', 36, 1, 1798885475223, 'operator', 'operator', 'gate.verdict', NULL, '{"gate":"judge","plan":"a75a66456f695af8e4b1af8a0d0872685dce2d0a89072aa89ac543d865de20fa","outcome":"pass","id":"T-0007","tries":1,"cost_usd":null}', 'aca0b9cbdbf6344eb02e13c36f4333ed02184905bee91d8e9c12aed37fc5b8f9', NULL);
INSERT INTO events VALUES ('shop', 37, 1, 1798885475225, 'operator', 'operator', 'gate.verdict', NULL, '{"gate":"plan","plan":"a75a66456f695af8e4b1af8a0d0872685dce2d0a89072aa89ac543d865de20fa","outcome":"pass","id":"T-0007","seats":[36],"round":1,"is_last":false}', '3406158466fdd049fd5cab47c223753d8ffbe0b5d7b89fabf0a2c7986fafcff6', NULL);
INSERT INTO events VALUES ('shop', 38, 1, 1798885475228, 'operator', 'operator', 'task.create', 8, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"f10f7d7b63fbaa3f4f405a5a77d5357c93f17ef3ee565d46cee40efa3ff97b38","body":"8d83c201414832295a103120552a3b9c8a77f8992024cf1535aec20a77e76531"}}', 'be4f1f5ca825b2612f5cdce0c588f332d62143e3c81b07887c435fa47810fbe1', '{"title":["2adfe7d93cf7e90afd7ecb3e","Tidy the login"],"body":["b95a2fd082c86481023440e5",""]}');
INSERT INTO events VALUES ('shop', 39, 1, 1798885475241, '3f545961765f446a', 'builder', 'task.claim', 5, '{"rev":2,"set":{"status":"doing","assignee":"3f545961765f446a","claimed_at":1798885475241,"repository":"shop","touches":["src/**"]},"from":"todo","holder":"builder"}', 'f10f60afc9cfdab257b1b8e408fdde76116b8b1f4bd31a9b3b71937e6f04fe97', NULL);
INSERT INTO events VALUES ('shop', 57, 1, 1798885476117, '3f545961765f446a', 'builder', 'effect.open', NULL, '{"num":1,"effect":"publish","digests":{"target":"fbd14ff4c447a13cbccfc39934d5e5f8fff45762a46021430ca69d3124b8346b"}}', '26f216b4529057dce941ee69b7769f3477a4fb39eac977ee714c00fd181afd34', '{"target":["733c84bfe936cccc1cb99654","the price list"]}');
INSERT INTO events VALUES ('shop', 40, 1, 1798885475248, '3f545961765f446a', 'builder', 'task.handoff', 5, '{"rev":3,"set":{},"digests":{"note":"cd0a11e74d9bb01f70f79a6dbc0ad5da276d9437b1ae4ad02bfd96493ddf0cda","handoff":"01d1737419dbe4a097b8fb8032f7d570f6491aa1c2afb5270635b34fc5d6807e"}}', '9f6eaee0eb1ff8b56a8265fee589249113aa9fa586c885e210953a4dc0a95429', '{"note":["d389c0bced887acc609cd8c7","Halves go to the even cent"],"handoff":["581a8baa20482b4252434ffc","rounding"]}');
INSERT INTO events VALUES ('shop', 41, 1, 1798885475261, 'operator', 'operator', 'task.import', 9, '{"rev":1,"set":{"status":"todo","priority":0,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"times":{"created_at":1798885475260,"updated_at":1798885475260},"import":"beads","digests":{"title":"e3ecd777603f24286fe010232992b6f3ee725943e5a65b38c606e9fe6ce0d03f","body":"a6240cbc9933527fd60c03f8bd5633a89d5d923c03b825de2373246989e3fe0b","past":"26d23c830ac35734a9847b92be9ea9d97ceb84e737a926959158611936fe8790"}}', 'de67af892d2487380b4df25b4899cbb4a650115a04414a5210f8504d03981a6d', '{"title":["47479295a26cbb6dd3210dd1","Gift cards"],"body":["4f83c7275c92d37d147a409f",""],"past":["0ac29de4620861751341106d","[{\"action\":\"create\",\"at\":1798885475260,\"by\":\"unknown\",\"rev\":1}]"]}');
INSERT INTO events VALUES ('shop', 42, 1, 1798885475261, 'operator', 'operator', 'task.import', 10, '{"rev":1,"set":{"status":"todo","priority":0,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[9]},"times":{"created_at":1798885475260,"updated_at":1798885475260},"import":"beads","digests":{"title":"ea3531c064dc8b7551497420cafe28b9add00a0a43a1d74609307ced6b3efee8","body":"ac08c65e64c09929fb3427a21fc417cba4003dce357e8e41ffef7ea1aac7daa2","past":"45e773de1dd8e5de2fc729a7df98f1d9fc02aef63c6fc184aa78a551bcebf54d"}}', 'e2a42b64113be99838ac4dd0825398475d84f72ed5091713847039613e30b234', '{"title":["f4d44a3085ab82f666cc9820","Gift wrap"],"body":["cc51c3248c4bf60ff5d74197",""],"past":["f09fde8d71f28fbd1e669eb6","[{\"action\":\"create\",\"at\":1798885475260,\"by\":\"unknown\",\"rev\":1}]"]}');
INSERT INTO events VALUES ('shop', 43, 1, 1798885475709, '9794093553580248', 'claude-1', 'task.claim', 3, '{"rev":2,"set":{"status":"doing","assignee":"9794093553580248","claimed_at":1798885475708,"minutes":45,"repository":"shop","touches":["src/cart.py"]},"from":"todo","holder":"claude-1"}', 'a58b4eba9e7b484caa00bed7893d0444014413f352ee3a87fd9d466ea8a6d710', NULL);
INSERT INTO events VALUES ('shop', 44, 1, 1798885475790, '3139758d10b3fa13', 'codex-1', 'task.claim', 8, '{"rev":2,"set":{"status":"doing","assignee":"3139758d10b3fa13","claimed_at":1798885475790,"minutes":45,"repository":"shop","touches":["src/auth/**"],"exclusive":true},"from":"todo","holder":"codex-1"}', '66cadf6c8642879177309149a67230ba56bb5b2916a4d359656f288d93f33c32', NULL);
INSERT INTO events VALUES ('shop', 45, 1, 1798885475990, '9794093553580248', 'claude-1', 'agent.report', NULL, '{"digests":{"stage":"7ff9ced5fa30af179c693c64b803da8c6795054568b5c97c4e9a447da0f57219","note":"473e6639070a235a0394a8174319c96be9c1a3da7ecb997cde7233f718b8a08a"}}', 'f44de248cfe1a1a4cc3997b7c3517c6c8604b3ddc5fbbac372d7745aca8dddd1', '{"stage":["5b944195a6aab5591fe1752d","testing"],"note":["ff11c447f99e7f7d9c003140","Nearly there"]}');
INSERT INTO events VALUES ('shop', 46, 1, 1798885476024, '9794093553580248', 'claude-1', 'rotation.open', NULL, '{"id":"H-0001","host":"claude","claims":["T-0003"],"runs":[],"session":"claude:e8a88b74-aa11-45df-aca0-61d71a549922","orchestrates":true,"digests":{"goal":"69eacb14a1032a66d311d8437c9db3eabfaf8e7dee7094fcb89e04bedca13e90","remaining":"9bbaa7cb73b754fd8602baf075d0c1b3acf741a3a7ed66eefb0588030f123af0","step1":"f309c77464e9965bb5771ecd4f34d2285c1edffcf84f55e70caa3f9a46ed8ade"}}', 'd214f6710c72e1fe51d1871b337a087d2e12e8ca9999cfd4c87d95da86afb57b', '{"goal":["58f0418db34b4a837015b0ac","Refunds"],"remaining":["8145b8ecb2edff4a2e54ba73","The tests"],"step1":["de51473500b8bd885e7eeab2","Merge"]}');
INSERT INTO events VALUES ('shop', 47, 1, 1798885476050, '3139758d10b3fa13', 'codex-1', 'task.release', 8, '{"rev":3,"set":{"status":"todo","assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false},"from":"doing","former":"codex-1","digests":{"why":"97bf6f74f60a089525a6f1ae093c9a3653f39f1d253a9698a2efc18140326218"}}', 'b0925abdd897b3a5786e2a3680252a1975c670093d90b1d0a1218b84315fc784', '{"why":["daa131d850516950b834d8c7","the session ended"]}');
INSERT INTO events VALUES ('shop', 48, 1, 1798885476071, 'operator', 'operator', 'mail.send', NULL, '{"id":"m-6yze678b","thread":"m-6yze678b","to_project":"shop","to_actor":"3f545961765f446a","kind":"message","to":"@builder","reply_to":null,"digests":{"body":"b04c4d5a87d2cb7fbbd754048d7bd890f232970656b6474080413f899542f600"}}', 'e8a16554f9040db1bea3b6b952dbfe5e8f119663f2506c0090f8be80f2be1f04', '{"body":["86602f8d560fa3a277d567e2","Mind the tax"]}');
INSERT INTO events VALUES ('shop', 49, 1, 1798885476083, '3f545961765f446a', 'builder', 'mail.send', NULL, '{"id":"m-ksn9w03q","thread":"m-6yze678b","to_project":"shop","to_actor":"operator","kind":"message","to":"@operator","reply_to":"m-6yze678b","digests":{"body":"777c80503c6b15206ba04f747b754e9c2fa9ed1ac33a127e49563ed738df50a9"}}', '0da1c5623c805d78daf8d26b9db391c0fb1ac5ad425483d09dd51acbcd93cb8b', '{"body":["b16f73fca3abbbd666c49905","I will"]}');
INSERT INTO events VALUES ('shop', 51, 1, 1798885476092, 'operator', 'operator', 'text.redact', NULL, '{"event":50}', 'b6085de01a07c11ba5f39a89f457c0b1b7bf67250d855795d6e4a2fae022f689', NULL);
INSERT INTO events VALUES ('shop', 50, 1, 1798885476088, 'operator', 'operator', 'mail.send', NULL, '{"id":"m-0eh5mkjw","thread":"m-0eh5mkjw","to_project":"shop","to_actor":"3f545961765f446a","kind":"message","to":"@builder","reply_to":null,"digests":{"body":"0ab217fe30f86e301e94a15684d08ea83e1ed1333b9dae7a53d3926d3397d082"}}', '1dca169dcfbcad131826bc5b3c07f28a88ad72428897af2c22e8ac730247c37a', '51');
INSERT INTO events VALUES ('shop', 52, 1, 1798885476096, '3f545961765f446a', 'builder', 'notice.post', NULL, '{"expires_at":1798914276096,"digests":{"notice":"f4f1c76202229f4c9c317d1d8924d5c7d9d8e781c8efc63b9f50a46f1be8a869"}}', '6b7c1a496b7819948c09b66dc6d6f5d48725884e870d9e2b21d35e757d4d987b', '{"notice":["895ad3a28e7200a6be5bcf25","Frozen on Friday"]}');
INSERT INTO events VALUES ('shop', 53, 1, 1798885476101, '3f545961765f446a', 'builder', 'question.open', NULL, '{"num":1,"blocks":[4],"digests":{"question":"730097d6cdae675c3eb87b10e027962c96e860e6bc424ab0dc855967dfae86e8","option0":"3e1500c8438103fff7ff2897fb312ca519b252b664469b91da35f1231b7cd705","option1":"4510733bd05926de7c94609f1e620bdf9397c4ea9c354b27804806a3a41ab561"}}', 'd6f4fe3aa623a26967bd49a3d75bb219e206749d1bbbd4d0d9f0207f260cd1c0', '{"question":["0f281577226ffa9b410b485d","Which bank?"],"option0":["37f28a18d0b9a84c937b0708","North"],"option1":["2ca8170785a7f1e1ae4ac842","South"]}');
INSERT INTO events VALUES ('shop', 54, 1, 1798885476107, '3f545961765f446a', 'builder', 'question.open', NULL, '{"num":2,"blocks":[],"digests":{"question":"18ff8da196bf75c4a3668ea885ded69a3fe7f98ca3c39ecd31cb620f2a36dd36"}}', 'beddedf972a00caaf701c0f4643fa2f11ba6b73544eea037b20e0f414a211a0d', '{"question":["737b9d5b0d66ebf6562c755d","Which currency?"]}');
INSERT INTO events VALUES ('shop', 55, 1, 1798885476112, 'operator', 'operator', 'mail.send', NULL, '{"id":"m-c25h0z4v","thread":"m-c25h0z4v","to_project":"shop","to_actor":"3f545961765f446a","kind":"answer","to":"@builder","reply_to":null,"digests":{"body":"e66979335ad72a1580007bddbab256c0c2c542b6256cd5d99ff4ab8643111dbb","subject":"cf7c45d4c0c7759063c3d111400bc47bc9d67259bdf329cd8f43e42ff7309cf6"}}', '7347c209ec3119ba8b74b1149adf92340daeb325895e0db5a9223faa3a1c12e4', '{"body":["57d65d87dfd109a2ae0ce1a1","Euros"],"subject":["d733e4afaccfb65695e701d2","Q-0002 answered: Which currency?"]}');
INSERT INTO events VALUES ('shop', 56, 1, 1798885476113, 'operator', 'operator', 'question.answered', NULL, '{"num":2,"reply":"m-c25h0z4v","chosen":null}', '673128dbef90cf57c92595b8d315f504563c2f3d6aa1afe821bf96258b00a05b', NULL);
INSERT INTO events VALUES ('shop', 58, 1, 1798885476120, 'operator', 'operator', 'mail.send', NULL, '{"id":"m-waabmez9","thread":"m-waabmez9","to_project":"shop","to_actor":"3f545961765f446a","kind":"answer","to":"@builder","reply_to":null,"digests":{"body":"b36cee3def86090092de8f40997b2fa4ec746c93c1d4349d6d1b79dd80f9a99f","subject":"2efbb904b599b4ff3d38b592cf1f8d8867280464b150f2cbb2a508234e354588"}}', '02b262e6030f286225fb4b6b4f5b2d2ed997e322864d0155a79bf094bd39ef66', '{"body":["6c822d2dbb4a7979a817dbeb","builder may publish the price list, once, until 2027-01-02T11:24:36.119Z. This message is not the grant: make the same request again, and go ahead only if that succeeds."],"subject":["1b7eac3c9737e48eed709a0b","E-0001 approved"]}');
INSERT INTO events VALUES ('shop', 59, 1, 1798885476121, 'operator', 'operator', 'effect.approved', NULL, '{"num":1,"reply":"m-waabmez9","expires_at":1798889076119}', '5cf0df73c26a28e56cd720d41f3b325c377aee758009a948e5354a91e0c65bea', NULL);
INSERT INTO events VALUES ('shop', 60, 1, 1798885476124, 'operator', 'operator', 'access.denied', NULL, '{"host":"gemini"}', '6938fa42116196e7444f75ac6bcf04fe6c721a211fa81441f943204dfb838846', NULL);
INSERT INTO events VALUES ('blog', 1, 1, 1798885476183, 'operator', 'operator', 'project.create', NULL, '{}', 'a57bcfa32e9722f885ee2f46d59eaacb416ae8eebec8f0b6818ee1b2502229a6', NULL);
INSERT INTO events VALUES ('blog', 2, 1, 1798885476186, 'operator', 'operator', 'project.clone', NULL, '{"repository":"blog"}', 'b1713da9dcb40d7eac7f05f5a1dc4d9b6d1e3ab2447777f870f8ef43f5b3c5de', NULL);
INSERT INTO events VALUES ('blog', 3, 1, 1798885476267, 'operator', 'operator', 'token.create', NULL, '{"id":"ana","owner":"ana","role":"agent"}', 'a6676840f5c8b81643cc7a8e81b6fc9a25d86f413227152fea6f4373b22b4578', NULL);
INSERT INTO events VALUES ('blog', 4, 1, 1798885476294, 'c9d0561ad5a8df38', 'ana', 'project.clone', NULL, '{"repository":"blog","token":"ana"}', '7612755f197c6f6bb18dbaeb1e0fa2cac6dfec2bcac7ce6c9669525b64f37fc4', NULL);
INSERT INTO events VALUES ('blog', 5, 1, 1798885476324, 'operator', 'operator', 'token.create', NULL, '{"id":"metrics","owner":"metrics","role":"agent"}', 'c7c33c5896971a241bc0702f57290c79f1cc2835b1c2d500b2ec37661541b27c', NULL);
INSERT INTO events VALUES ('blog', 6, 1, 1798885476332, 'operator', 'operator', 'token.revoke', NULL, '{"id":"metrics"}', 'eab8d394644768b1c4b6362c05d9db3b72c774bd871c950fcdcbec1004e228ca', NULL);
INSERT INTO events VALUES ('blog', 7, 1, 1798885476341, 'operator', 'operator', 'token.create', NULL, '{"id":"contractor","owner":"contractor","role":"agent"}', '4931202310dd3c7f514b47463d1216620ec89df00b6b6b559c39c37513665d8b', NULL);
INSERT INTO events VALUES ('blog', 8, 1, 1798885476354, 'c9d0561ad5a8df38', 'ana', 'task.create', 1, '{"rev":1,"set":{"status":"backlog","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"6eeae43be0362e5c2c94ec78ca398b4722c055c627b873eb053cd269346361ab","body":"8ebbaa71a0040feed9dc97c094177af6b2cbfac166bdccfebc9def7329b2fd73"},"token":"ana"}', 'f8275dab531e17536728bbe82963e671d8a49c39f33e39865731738f9570784a', '{"title":["02e16f662aff02a3bbc40f78","Write about the checkout"],"body":["6f3d0e0eb26a4cb81aa413d0",""]}');
INSERT INTO events VALUES ('blog', 9, 1, 1798885476366, 'c9d0561ad5a8df38', 'ana', 'memory.write', NULL, '{"id":"ana:0f63e8ac","token":"ana"}', '3b17626ba12eaa4dff3cde1a31ae274d2948767b6e6317768971f8fbed586a09', NULL);
INSERT INTO events VALUES ('blog', 10, 1, 1798885476376, 'operator', 'operator', 'mail.send', NULL, '{"id":"m-g2k7k86a","thread":"m-g2k7k86a","to_project":"shop","to_actor":null,"kind":"request","to":"project:shop","reply_to":null,"digests":{"body":"e4afce3e70b72b3a3c3838dfa162d60144274c6ac853a9e29a8a719090c123a0"}}', '8e68c1312d08dc8951d00e5c54817eb8128b14e1a21f4b31d99dc3a7cc5fd8f9', '{"body":["bc823b70b8389c9b4a11ef01","Send us the prices"]}');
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
INSERT INTO results VALUES ('shop', 'operator', 'task_add', 'once', 'ca66271b2b859d36e1a05df11bd9b335635ae51ade8b89ff0e155a0c0835394a', '{"id": "T-0004", "title": "Announce it", "status": "todo", "assignee": null, "rev": 1, "priority": 1, "ready": false, "after": ["T-0003"], "blocked_by": ["T-0003"], "waits_for": [], "parent": null, "band": null, "labels": [], "source": null, "pr": null, "branch": null, "claim": null, "created": "2027-01-02T10:24:35.092Z", "updated": "2027-01-02T10:24:35.092Z"}', NULL);
INSERT INTO results VALUES ('blog', 'c9d0561ad5a8df38', 'task_add', 'retry-51988e2c76aad7b7738dd8e7', 'c12042ed8cd061d8484566832bb17f2017700fcca9d74efcc75c59295661de73', '{"id": "T-0001", "title": "Write about the checkout", "status": "backlog", "assignee": null, "rev": 1, "priority": 2, "ready": true, "after": [], "blocked_by": [], "waits_for": [], "parent": null, "band": null, "labels": [], "source": null, "pr": null, "branch": null, "claim": null, "created": "2027-01-02T10:24:36.354Z", "updated": "2027-01-02T10:24:36.354Z"}', 1798971876357);
INSERT INTO results VALUES ('blog', 'c9d0561ad5a8df38', 'memory_write', 'retry-1dc4dfaf5a40a344b425fec5', 'd298f51436200cc68f22795554fd18509dc16b08bd93b912a42c9397aeb9b38e', '"ana:0f63e8ac"', 1798971876366);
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
INSERT INTO actors VALUES ('operator', 'operator', 'operator', 0, NULL, NULL, 0, 1798885473505, 'gone', 12711718, 0, NULL, NULL, NULL, '', NULL);
INSERT INTO actors VALUES ('5770331755cb55c7', 'run-1', 'run-1', 1, 'run:', NULL, 1, 1798885474495, 'gone', 12712709, 1, NULL, NULL, NULL, '', NULL);
INSERT INTO actors VALUES ('dfee5f9699093975', 'run-2', 'run-2', 1, 'run:', NULL, 1, 1798885474963, 'gone', 12713177, 1, NULL, NULL, NULL, '', NULL);
INSERT INTO actors VALUES ('3f545961765f446a', 'builder', 'builder', 0, NULL, NULL, 0, 1798885475236, 'gone', 12713450, 0, NULL, NULL, NULL, '', NULL);
INSERT INTO actors VALUES ('9794093553580248', 'claude-1', 'claude-1', 1, 'claude:e8a88b74-aa11-45df-aca0-61d71a549922', 'gone|14005|gone+1271347', 0, 1798885475668, 'gone', 12713882, 0, 'orchestrator', '/tmp/treadle-release/test_fill_postgresql_0/e8a88b74-aa11-45df-aca0-61d71a549922.jsonl', NULL, '', NULL);
INSERT INTO actors VALUES ('3139758d10b3fa13', 'codex-1', 'codex-1', 1, 'codex:7fdff0a2-931f-48ec-abea-a7c724523373', NULL, 0, 1798885475750, 'gone', 12713964, 1, NULL, NULL, NULL, '', NULL);
INSERT INTO actors VALUES ('c9d0561ad5a8df38', 'ana', 'ana', 0, NULL, NULL, 0, 1798885476303, '', 12714517, 0, NULL, NULL, NULL, 'ana', NULL);
INSERT INTO actors VALUES ('f0fb93f00331200b', 'metrics', 'metrics', 0, NULL, NULL, 0, 1798885476323, 'gone', 12714536, 0, NULL, NULL, NULL, 'metrics', NULL);
INSERT INTO actors VALUES ('f3b4b5a87992c18a', 'contractor', 'contractor', 0, NULL, NULL, 0, 1798885476340, 'gone', 12714554, 0, NULL, NULL, NULL, 'contractor', NULL);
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
INSERT INTO sessions VALUES ('claude:e8a88b74-aa11-45df-aca0-61d71a549922', '9794093553580248');
INSERT INTO sessions VALUES ('codex:7fdff0a2-931f-48ec-abea-a7c724523373', '3139758d10b3fa13');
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
INSERT INTO presence VALUES ('shop', '3f545961765f446a', '/tmp/treadle-release/test_fill_postgresql_0/shop', 'main', 1798885475237, NULL, NULL, 0);
INSERT INTO presence VALUES ('shop', '3139758d10b3fa13', '/tmp/treadle-release/test_fill_postgresql_0/side', 'side', 1798885475751, NULL, NULL, 1798885475751);
INSERT INTO presence VALUES ('shop', '9794093553580248', '/tmp/treadle-release/test_fill_postgresql_0/shop', 'main', 1798885475669, 45, NULL, 1798885475669);
INSERT INTO presence VALUES ('blog', 'c9d0561ad5a8df38', NULL, NULL, 1798885476353, NULL, NULL, 0);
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
INSERT INTO tasks VALUES ('shop', 1, 4, 1798885473539, 1798885474816, 'done', 2, NULL, NULL, NULL, 'treadle/R-0001-count-to-one', NULL, NULL, NULL, NULL, '[]', 0, 'Count to one', '', NULL, 'done  -1:');
INSERT INTO tasks VALUES ('shop', 2, 3, 1798885474867, 1798885475048, 'todo', 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Count to two', '', NULL, 'todo  -1:');
INSERT INTO tasks VALUES ('shop', 6, 2, 1798885475100, 1798885475104, 'dropped', 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Take cheques', '', NULL, 'dropped  -1:');
INSERT INTO tasks VALUES ('shop', 7, 1, 1798885475108, 1798885475108, 'todo', 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Passkeys', 'Sign in without a password', 'now', 'todo  -1: (deliverables)');
INSERT INTO tasks VALUES ('shop', 5, 3, 1798885475097, 1798885475248, 'doing', 2, 3, NULL, NULL, NULL, '3f545961765f446a', 1798885475241, NULL, 'shop', '["src/**"]', 0, 'Round the tax', '', NULL, 'doing 3f545961765f446a -1:');
INSERT INTO tasks VALUES ('shop', 9, 1, 1798885475260, 1798885475260, 'todo', 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Gift cards', '', NULL, 'todo  -1:');
INSERT INTO tasks VALUES ('shop', 10, 1, 1798885475260, 1798885475260, 'todo', 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Gift wrap', '', NULL, 'todo  -1: todo');
INSERT INTO tasks VALUES ('shop', 3, 2, 1798885475085, 1798885475709, 'doing', 2, NULL, NULL, NULL, NULL, '9794093553580248', 1798885475708, 45, 'shop', '["src/cart.py"]', 0, 'Repair the checkout', 'Zoë''s café 🙂

    indented', NULL, 'doing 9794093553580248 45:');
INSERT INTO tasks VALUES ('shop', 8, 3, 1798885475228, 1798885476050, 'todo', 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Tidy the login', '', NULL, 'todo  -1:');
INSERT INTO tasks VALUES ('shop', 4, 1, 1798885475092, 1798885475092, 'todo', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Announce it', '', NULL, 'todo  -1: (answer) doing');
INSERT INTO tasks VALUES ('blog', 1, 1, 1798885476354, 1798885476354, 'backlog', 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Write about the checkout', '', NULL, 'backlog  -1:');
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
INSERT INTO alerts VALUES ('3f545961765f446a', 'shop', 43, 3, 'paths', 0);
INSERT INTO alerts VALUES ('3f545961765f446a', 'shop', 47, 8, 'released', 0);
CREATE INDEX alerts_by_task ON alerts (project, task);
CREATE TABLE parked (
    actor TEXT NOT NULL,
    project TEXT NOT NULL,
    task BIGINT NOT NULL,
    claim TEXT NOT NULL,
    PRIMARY KEY (actor, project, task)
);
INSERT INTO parked VALUES ('3139758d10b3fa13', 'shop', 8, '{"status": "doing", "minutes": 45, "repository": "shop", "touches": ["src/auth/**"], "exclusive": true, "left_in": "todo"}');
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
INSERT INTO footprints VALUES ('shop', 'shop', 'src/cart.py', '/tmp/treadle-release/test_fill_postgresql_0/shop', '9794093553580248', 1798885475847, '4abbd518f8f9224f58d3fd75a6bf38c5315df60f');
INSERT INTO footprints VALUES ('shop', 'shop', 'src/cart.py', '/tmp/treadle-release/test_fill_postgresql_0/side', '3139758d10b3fa13', 1798885475905, '4abbd518f8f9224f58d3fd75a6bf38c5315df60f');
CREATE TABLE said (
    session TEXT NOT NULL,
    topic TEXT NOT NULL,
    at BIGINT NOT NULL,
    PRIMARY KEY (session, topic)
);
INSERT INTO said VALUES ('claude:e8a88b74-aa11-45df-aca0-61d71a549922', 'briefing', 1798885475677);
INSERT INTO said VALUES ('codex:7fdff0a2-931f-48ec-abea-a7c724523373', 'briefing', 1798885475759);
INSERT INTO said VALUES ('claude:e8a88b74-aa11-45df-aca0-61d71a549922', 'claim shop 5 1798885475241', 1798885475824);
INSERT INTO said VALUES ('codex:7fdff0a2-931f-48ec-abea-a7c724523373', 'edits 9794093553580248 1798885475847 src/cart.py', 1798885475879);
INSERT INTO said VALUES ('codex:7fdff0a2-931f-48ec-abea-a7c724523373', 'claim shop 3 1798885475708', 1798885475880);
INSERT INTO said VALUES ('codex:7fdff0a2-931f-48ec-abea-a7c724523373', 'claim shop 5 1798885475241', 1798885475880);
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
INSERT INTO messages VALUES ('blog', 10, 'm-g2k7k86a', 'm-g2k7k86a', 0, 1798885476376, 'operator', 'shop', NULL, 1799490276376);
INSERT INTO messages VALUES ('shop', 48, 'm-6yze678b', 'm-6yze678b', 0, 1798885476071, 'operator', 'shop', '3f545961765f446a', 0);
INSERT INTO messages VALUES ('shop', 49, 'm-ksn9w03q', 'm-6yze678b', 1, 1798885476083, '3f545961765f446a', 'shop', 'operator', 0);
INSERT INTO messages VALUES ('shop', 50, 'm-0eh5mkjw', 'm-0eh5mkjw', 0, 1798885476088, 'operator', 'shop', '3f545961765f446a', 0);
INSERT INTO messages VALUES ('shop', 55, 'm-c25h0z4v', 'm-c25h0z4v', 0, 1798885476112, 'operator', 'shop', '3f545961765f446a', 0);
INSERT INTO messages VALUES ('shop', 58, 'm-waabmez9', 'm-waabmez9', 0, 1798885476120, 'operator', 'shop', '3f545961765f446a', 0);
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
INSERT INTO mailboxes VALUES ('blog', 'c9d0561ad5a8df38', 0, 0, 0, 1, NULL, 0);
INSERT INTO mailboxes VALUES ('shop', '3139758d10b3fa13', 0, 0, 0, 0, NULL, 0);
INSERT INTO mailboxes VALUES ('shop', '3f545961765f446a', 5, 5, 0, 1, NULL, 0);
INSERT INTO mailboxes VALUES ('shop', '9794093553580248', 1, 1, 0, 1, NULL, 0);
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
INSERT INTO deliveries VALUES ('shop', '3f545961765f446a', 1, 'm-6yze678b', 0, 0);
INSERT INTO deliveries VALUES ('shop', '3f545961765f446a', 2, 'm-0eh5mkjw', 0, 0);
INSERT INTO deliveries VALUES ('shop', '3f545961765f446a', 3, 'm-c25h0z4v', 0, 0);
INSERT INTO deliveries VALUES ('shop', '3f545961765f446a', 4, 'm-waabmez9', 0, 0);
INSERT INTO deliveries VALUES ('shop', '3f545961765f446a', 5, 'm-g2k7k86a', 0, 0);
INSERT INTO deliveries VALUES ('shop', '9794093553580248', 1, 'm-g2k7k86a', 0, 0);
INSERT INTO deliveries VALUES ('shop', 'operator', 1, 'm-ksn9w03q', 0, 0);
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
INSERT INTO requests VALUES ('m-g2k7k86a', 'blog', 'shop', 'open', 1799490276376, NULL, NULL);
CREATE INDEX requests_open ON requests (project, deadline) WHERE state = 'open';
CREATE INDEX requests_by_task ON requests (to_project, task) WHERE task IS NOT NULL;
CREATE INDEX presence_by_actor ON presence (actor, project);
CREATE TABLE notices (
    project TEXT NOT NULL,
    seq BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    PRIMARY KEY (project, seq)
);
INSERT INTO notices VALUES ('shop', 52, 1798914276096);
CREATE INDEX notices_by_expiry ON notices (project, expires_at);
CREATE TABLE watchers (
    project TEXT NOT NULL,
    task BIGINT NOT NULL,
    actor TEXT NOT NULL,
    because BIGINT NOT NULL, 
    PRIMARY KEY (project, task, actor, because)
);
INSERT INTO watchers VALUES ('shop', 3, '3f545961765f446a', 5);
INSERT INTO watchers VALUES ('shop', 5, '9794093553580248', 3);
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
INSERT INTO petitions VALUES ('shop', 'question', 1, 53, '3f545961765f446a', 'open', NULL, NULL, NULL);
INSERT INTO petitions VALUES ('shop', 'question', 2, 54, '3f545961765f446a', 'answered', 'm-c25h0z4v', NULL, NULL);
INSERT INTO petitions VALUES ('shop', 'effect', 1, 57, '3f545961765f446a', 'approved', 'm-waabmez9', NULL, 1798889076119);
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
INSERT INTO workplaces VALUES ('shop', '/tmp/treadle-release/test_fill_postgresql_0/side', '3139758d10b3fa13');
CREATE TABLE radar_pairs (
    project TEXT NOT NULL,
    worktree TEXT NOT NULL,
    other TEXT NOT NULL,
    finding TEXT NOT NULL,
    found_at BIGINT NOT NULL,
    tried_at BIGINT NOT NULL,
    PRIMARY KEY (project, worktree, other)
);
INSERT INTO radar_pairs VALUES ('shop', '/tmp/treadle-release/test_fill_postgresql_0/shop', '/tmp/treadle-release/test_fill_postgresql_0/side', '{"paths": ["src/cart.py"], "conflicts": ["src/cart.py"], "unchecked": {}, "state": "dd8b4797aee28d7b611c71ce0e7fe0976f186fc77ad652a49ff8b8ed47c1be0a", "read": ["src/cart.py"]}', 1798885475934, 1798885475934);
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
INSERT INTO conflicts VALUES ('shop', '/tmp/treadle-release/test_fill_postgresql_0/shop', '/tmp/treadle-release/test_fill_postgresql_0/side', '9794093553580248', '{"codex-1": ["src/cart.py"]}', '[]');
INSERT INTO conflicts VALUES ('shop', '/tmp/treadle-release/test_fill_postgresql_0/side', '/tmp/treadle-release/test_fill_postgresql_0/shop', '3139758d10b3fa13', '{"claude-1": ["src/cart.py"]}', '[]');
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
INSERT INTO runs VALUES ('shop', 1, 1, 'shop', '/tmp/treadle-release/test_fill_postgresql_0/shop/.git', 'operator', '{"task":1,"title":"Count to one","body":"","context":"","lane":{"command":["sh","-c",". /tmp/treadle-release/test_fill_postgresql_0/scripts/library; cat > \"$SHOP/$TREADLE_RUN.$TREADLE_ROUND.$TREADLE_ROLE\"; . \"$SHOP/$TREADLE_TASK\""],"name":"script"},"reviewers":[{"command":["sh","-c",". /tmp/treadle-release/test_fill_postgresql_0/scripts/library; cat > \"$SHOP/$TREADLE_RUN.$TREADLE_ROUND.$TREADLE_ROLE\"; . \"$SHOP/review\""],"name":"judge"}],"bench":{"checks":{"test":"! git grep --line-number BROKEN -- ''*.txt''"},"setup":null,"copy":[],"env":[],"deadline":3600000,"sandbox":"auto","sandbox_read":[],"sandbox_write":["/tmp/treadle-release/test_fill_postgresql_0/scripts"]},"target":"main","deliver":"local","merge":"auto","rounds":1,"review_bytes":200000,"jobs":4,"attempts":2,"base":"74a715dc89ede5750f28ba7fad4c60302a726611","head":"74a715dc89ede5750f28ba7fad4c60302a726611","tree":"b39766e1b9638fbe23f2b6bd78f33ad52c85caba","branch":null,"pr":null,"touches":[],"exclusive":false,"read_only":false,"gates_only":false,"needs_plan":false,"shared":false,"ci_grace":60000}', '3fac3149215199b8f4bac906a9d8cb0825033c7e98d6e6b0124d8901c11686c1', 1798885474323, 1798885474821, 1798885474328, 1798885474814, '5770331755cb55c7', 'merged', NULL, 'It is in main as 4abbd518f8.', NULL, 3, NULL, 20761, 'treadle/R-0001-count-to-one', '74a715dc89ede5750f28ba7fad4c60302a726611', 'bfad3b586d61749de53c5135ba4149d6c1e7ec49', NULL, 'b39766e1b9638fbe23f2b6bd78f33ad52c85caba', 1, 1, NULL, 1798885474776, 0, '4abbd518f8f9224f58d3fd75a6bf38c5315df60f', '4abbd518f8f9224f58d3fd75a6bf38c5315df60f', NULL, 'home:a30a1c4b', 'a30a1c4b', NULL, 0);
INSERT INTO runs VALUES ('shop', 2, 2, 'shop', '/tmp/treadle-release/test_fill_postgresql_0/shop/.git', 'operator', '{"task":2,"title":"Count to two","body":"","context":"","lane":{"command":["sh","-c",". /tmp/treadle-release/test_fill_postgresql_0/scripts/library; cat > \"$SHOP/$TREADLE_RUN.$TREADLE_ROUND.$TREADLE_ROLE\"; . \"$SHOP/spent\""],"name":"spent"},"reviewers":[{"command":["sh","-c",". /tmp/treadle-release/test_fill_postgresql_0/scripts/library; cat > \"$SHOP/$TREADLE_RUN.$TREADLE_ROUND.$TREADLE_ROLE\"; . \"$SHOP/review\""],"name":"judge"}],"bench":{"checks":{"test":"! git grep --line-number BROKEN -- ''*.txt''"},"setup":null,"copy":[],"env":[],"deadline":3600000,"sandbox":"auto","sandbox_read":[],"sandbox_write":["/tmp/treadle-release/test_fill_postgresql_0/scripts"]},"target":"main","deliver":"local","merge":"auto","rounds":1,"review_bytes":200000,"jobs":4,"attempts":2,"base":"4abbd518f8f9224f58d3fd75a6bf38c5315df60f","head":"4abbd518f8f9224f58d3fd75a6bf38c5315df60f","tree":"babf99f2c02afb58bcb182578d4c04b9c9c777a2","branch":null,"pr":null,"touches":[],"exclusive":false,"read_only":false,"gates_only":false,"needs_plan":false,"shared":false,"ci_grace":60000}', 'c9ded50503cfcb4bbf9796c1ec34f2a51c4ffbe8e4a7bcd08b71b0493b8227c9', 1798885474907, 1798885475052, 1798885474912, 1798885475046, 'dfee5f9699093975', 'failed', 'agent_error', 'spent is out of quota, and now paused.', NULL, 3, NULL, 27705, 'treadle/R-0002-count-to-two', '4abbd518f8f9224f58d3fd75a6bf38c5315df60f', '4abbd518f8f9224f58d3fd75a6bf38c5315df60f', NULL, 'babf99f2c02afb58bcb182578d4c04b9c9c777a2', 1, 1, NULL, NULL, 0, NULL, NULL, NULL, 'home:a30a1c4b', 'a30a1c4b', NULL, 0);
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
INSERT INTO verdicts VALUES ('shop', 'bfad3b586d61749de53c5135ba4149d6c1e7ec49', '563391420c4ab2919238059865893589', 11);
INSERT INTO verdicts VALUES ('shop', 'bfad3b586d61749de53c5135ba4149d6c1e7ec49', '9801a8c699ef0353805bdc64822f3f7b', 12);
INSERT INTO verdicts VALUES ('shop', 'bfad3b586d61749de53c5135ba4149d6c1e7ec49', 'bb53b392ce9dd5e1176d1768139dcea0', 13);
INSERT INTO verdicts VALUES ('shop', 'babf99f2c02afb58bcb182578d4c04b9c9c777a2', 'bb53b392ce9dd5e1176d1768139dcea0', 13);
INSERT INTO verdicts VALUES ('shop', 'bfad3b586d61749de53c5135ba4149d6c1e7ec49', 'e0851499427a18206dae2f8107fe1202', 14);
INSERT INTO verdicts VALUES ('shop', 'bfad3b586d61749de53c5135ba4149d6c1e7ec49', '831540ff9f2759f4388c4177be976f0c', 16);
INSERT INTO verdicts VALUES ('shop', 'babf99f2c02afb58bcb182578d4c04b9c9c777a2', '831540ff9f2759f4388c4177be976f0c', 16);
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
INSERT INTO launches VALUES ('shop', 1, 1, 1798885474556, 'script', 'write', NULL, NULL, NULL, NULL, 12);
INSERT INTO launches VALUES ('shop', 1, 2, 1798885474736, 'judge', 'review', NULL, NULL, NULL, NULL, 11);
INSERT INTO launches VALUES ('shop', 2, 1, 1798885475023, 'spent', 'write', NULL, NULL, NULL, NULL, 12);
CREATE TABLE paused_lanes (
    project TEXT NOT NULL,
    lane TEXT NOT NULL,
    resumes_at BIGINT NOT NULL,
    PRIMARY KEY (project, lane)
);
INSERT INTO paused_lanes VALUES ('shop', 'spent', 1798887275038);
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
INSERT INTO rotations VALUES ('shop', 1, 46, '9794093553580248', 'claude:e8a88b74-aa11-45df-aca0-61d71a549922', 'waiting', '9aa20e650623633e7c7dab19', '/tmp/treadle-release/test_fill_postgresql_0/shop');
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
INSERT INTO tokens VALUES ('41ae77ddd76a296039c6b822a2e2fd9ed572885e0a33e596cf84f56f9f958d01', 'ana', 'ana', 'agent', '["blog"]', 1798885476266, NULL, NULL, 7776000000, 1798885476287);
INSERT INTO tokens VALUES ('fbb1e891d8da01e96a27b446dd8d14ac0400598dd3b1aae9f216e8ff7f9515ff', 'metrics', 'metrics', 'agent', '["blog"]', 1798885476323, 1798885476332, NULL, 7776000000, NULL);
INSERT INTO tokens VALUES ('aea6159209b0c049f1358dd59aa7210d4178c0cc906cc3cf45d2a60840aea5c8', 'contractor', 'contractor', 'agent', '["blog"]', 1798885476341, NULL, 2113381476333, NULL, 1798885476341);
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
INSERT INTO memory_files VALUES ('blog', 'ana-note-posts-have-500-words-9e44.md', 1798885476365, 200, '---
id: "0f63e8ac"
agent: "ana"
platform: "cli"
timestamp: "2027-01-02T10:24:36Z"
type: "note"
tier: "hot"
summary: "Posts have 500 words"
project_id: "blog"
session_id: "sess-b51d3322"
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
INSERT INTO run_logs VALUES ('shop', 1, '[10:24:34] round 1 of 1: script is working
[10:24:34] committed bfad3b586d: 1 file changed
[10:24:34] checking test
$ ! git grep --line-number BROKEN -- ''*.txt''
[10:24:34] judge is reviewing
{"verdict": "pass", "findings": []}
[10:24:34] merged: It is in main as 4abbd518f8.
', 275, 275);
INSERT INTO run_logs VALUES ('shop', 2, '[10:24:35] round 1 of 1: spent is working
[10:24:35] failed (agent_error): spent is out of quota, and now paused.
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
INSERT INTO run_diffs VALUES ('shop', 1, '74a715dc89ede5750f28ba7fad4c60302a726611', 'bfad3b586d61749de53c5135ba4149d6c1e7ec49', '["one.txt"]', ' one.txt | 1 +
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
INSERT INTO homes VALUES ('shop', 'a30a1c4b');
INSERT INTO homes VALUES ('blog', 'a30a1c4b');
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
INSERT INTO piles VALUES ('shop', 'doing 3f545961765f446a -1:', 'doing', '3f545961765f446a', NULL, 1);
INSERT INTO piles VALUES ('shop', 'doing 9794093553580248 45:', 'doing', '9794093553580248', 45, 1);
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
INSERT INTO backup_files VALUES ('settings', X'636F6E6669672E746F6D6C', 1798885473520870284, X'5B636C61696D735D0A6D696E75746573203D2034350A');
INSERT INTO backup_files VALUES ('memory', X'6275696C6465722D7461736B2D636865636B2D7468652D63656E74732D616665352E6D64', 1798885476145601095, X'2D2D2D0A69643A20226364646234336337220A6167656E743A20226275696C646572220A706C6174666F726D3A2022636C69220A74696D657374616D703A2022323032372D30312D30325431303A32343A33365A220A747970653A20227461736B220A746965723A2022686F74220A73756D6D6172793A2022436865636B207468652063656E7473220A70726F6A6563745F69643A202273686F70220A73657373696F6E5F69643A2022736573732D3736633863326231220A7374617475733A20226F70656E220A61737369676E65645F746F3A2022616E61220A2D2D2D0A0A4279204D6F6E6461792E0A');
INSERT INTO backup_files VALUES ('memory', X'6F70657261746F722D6465636973696F6E2D636172742D746F74616C732D6172652D696E74656765722D63656E74732D356434342E6D64', 1798885476141035164, X'2D2D2D0A69643A20223661336635356563220A6167656E743A20226F70657261746F72220A706C6174666F726D3A2022636C69220A74696D657374616D703A2022323032372D30312D30325431303A32343A33365A220A747970653A20226465636973696F6E220A746965723A2022686F74220A73756D6D6172793A20224361727420746F74616C732061726520696E74656765722063656E7473220A70726F6A6563745F69643A202273686F70220A73657373696F6E5F69643A2022736573732D3765636434336366220A746167733A205B22706179225D0A726576697365733A20226F70657261746F723A3863626535626463220A2D2D2D0A0A466C6F6174732064726966742C20696E205A6FC3AB277320636166C3A920746F6F2E0A');
INSERT INTO backup_files VALUES ('memory', X'6F70657261746F722D6465636973696F6E2D636172742D746F74616C732D6172652D696E74656765722D63656E74732D626633312E6D64', 1798885476128382274, X'2D2D2D0A69643A20223863626535626463220A6167656E743A20226F70657261746F72220A706C6174666F726D3A2022636C69220A74696D657374616D703A2022323032372D30312D30325431303A32343A33365A220A747970653A20226465636973696F6E220A746965723A2022686F74220A73756D6D6172793A20224361727420746F74616C732061726520696E74656765722063656E7473220A70726F6A6563745F69643A202273686F70220A73657373696F6E5F69643A2022736573732D3863633937663566220A746167733A205B22706179225D0A2D2D2D0A0A466C6F6174732064726966742E0A');
INSERT INTO backup_files VALUES ('logs', X'73686F702D3666363465322F522D303030312F6C6F67', 1798885474816513307, X'5B31303A32343A33345D20726F756E642031206F6620313A2073637269707420697320776F726B696E670A5B31303A32343A33345D20636F6D6D697474656420626661643362353836643A20312066696C65206368616E6765640A5B31303A32343A33345D20636865636B696E6720746573740A242021206769742067726570202D2D6C696E652D6E756D6265722042524F4B454E202D2D20272A2E747874270A5B31303A32343A33345D206A7564676520697320726576696577696E670A7B2276657264696374223A202270617373222C202266696E64696E6773223A205B5D7D0A5B31303A32343A33345D206D65726765643A20497420697320696E206D61696E20617320346162626435313866382E0A');
INSERT INTO backup_files VALUES ('logs', X'73686F702D3666363465322F522D303030322F6C6F67', 1798885475048513318, X'5B31303A32343A33355D20726F756E642031206F6620313A207370656E7420697320776F726B696E670A5B31303A32343A33355D206661696C656420286167656E745F6572726F72293A207370656E74206973206F7574206F662071756F74612C20616E64206E6F77207061757365642E0A');
COMMIT;
