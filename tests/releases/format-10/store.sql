PRAGMA journal_mode = WAL;
BEGIN;
CREATE TABLE store (
    id TEXT NOT NULL,
    version INTEGER NOT NULL
);
INSERT INTO store VALUES ('56f7ccea28a6280a', 10);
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
INSERT INTO projects VALUES ('shop', 1, 'shop', '{"name": "custom", "initial": "todo", "statuses": [{"id": "todo", "label": "todo"}, {"id": "doing", "label": "Being done", "active": true}, {"id": "review", "label": "review"}, {"id": "done", "label": "done", "terminal": true}, {"id": "dropped", "label": "dropped", "terminal": true, "failure": true}], "transitions": {"todo": ["doing", "dropped"], "doing": ["todo", "review", "done"], "review": ["doing", "done"], "done": [], "dropped": []}, "on_claim": "doing", "on_release": "todo", "on_done": "review", "on_merge": "done"}', '/tmp/treadle-release/test_fill_postgresql_0/shop/.git', 63, '08fee49940421eb474ea3765d5867fa96838fc4411eb8d2b6658ee52a5a7f6d8', NULL, NULL, NULL);
INSERT INTO projects VALUES ('blog', 2, 'blog', NULL, NULL, 10, '42308b5bd1c9c0dcc90159d0948ee82835f362bbad2be39836e07f972a5a0754', 1798910616884, NULL, NULL);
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
INSERT INTO clones VALUES ('@ana.f31410c2:/tmp/treadle-release/test_fill_postgresql_0/ana/shop/.git', 'blog', 'blog', '@ana.f31410c2:/tmp/treadle-release/test_fill_postgresql_0/ana/shop', '/tmp/treadle-release/test_fill_postgresql_0/origin.git', NULL, '{}', NULL, NULL);
CREATE INDEX clones_by_origin ON clones (origin);
CREATE TABLE homes (
    project TEXT NOT NULL,
    machine TEXT NOT NULL,
    PRIMARY KEY (project, machine)
);
INSERT INTO homes VALUES ('shop', 'e21f6bd5');
INSERT INTO homes VALUES ('blog', 'e21f6bd5');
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
INSERT INTO events VALUES ('shop', 1, 1, 1798910609586, 'operator', 'operator', 'project.create', NULL, '{}', '989994802d3499c43f8ef60a2848f8d8ce3e50c174be89b9efa4f2607d0d6dc7', NULL);
INSERT INTO events VALUES ('shop', 2, 1, 1798910609596, 'operator', 'operator', 'project.clone', NULL, '{"repository":"shop"}', '8191048919712880d07a30943b10a9c68d086c190b7981cdf491efd1e7b88ffa', NULL);
INSERT INTO events VALUES ('shop', 3, 1, 1798910609658, 'operator', 'operator', 'project.workflow', NULL, '{"digests":{"definition":"c042f59afc758590cdfff56dd0783e63837e7cef1aff9e1334a7288770a34deb"}}', '5fa4daef3fa69e14877e25732d8b704cac820479474ba1b902b4b3b322f40ed9', '{"definition":["941f699c7e36dfb3a705bf2f","{\"name\": \"custom\", \"initial\": \"todo\", \"statuses\": [{\"id\": \"todo\", \"label\": \"todo\"}, {\"id\": \"doing\", \"label\": \"Being done\", \"active\": true}, {\"id\": \"review\", \"label\": \"review\"}, {\"id\": \"done\", \"label\": \"done\", \"terminal\": true}, {\"id\": \"dropped\", \"label\": \"dropped\", \"terminal\": true, \"failure\": true}], \"transitions\": {\"todo\": [\"doing\", \"dropped\"], \"doing\": [\"todo\", \"review\", \"done\"], \"review\": [\"doing\", \"done\"], \"done\": [], \"dropped\": []}, \"on_claim\": \"doing\", \"on_release\": \"todo\", \"on_done\": \"review\", \"on_merge\": \"done\"}"]}');
INSERT INTO events VALUES ('shop', 4, 1, 1798910609661, 'operator', 'operator', 'task.create', 1, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"criteria":[],"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"3614bcb586dc92db417c7ceb6772e6c630c079ec50de33d8f84d135af612fea0","body":"f8fe3e7cf8c6690153ccbe4d3a65a517b5e10f95f65d2f072386633011e99ede"}}', '8809cc6e7883762fe2b37427b2fc05d5ead8f624cf96bd3c0e3b90421b504d68', '{"title":["a44f1026cc2841130eb53e48","Count to one"],"body":["7614e9c1dacf394f5b4a7174",""]}');
INSERT INTO events VALUES ('shop', 5, 1, 1798910611177, 'operator', 'operator', 'run.stage', NULL, '{"run":1,"task":1,"digest":"4078ff830e700deddb1976f872ed5f9580e722fbcb3f8874406408b0cb7de590"}', '72fc39695106f52e803b65c175ce0ea9f7ad46770d729f5c8240430e9a1c7aad', NULL);
INSERT INTO events VALUES ('shop', 6, 1, 1798910611188, 'operator', 'operator', 'run.fire', NULL, '{"run":1,"digest":"4078ff830e700deddb1976f872ed5f9580e722fbcb3f8874406408b0cb7de590"}', '73e260d933e2bb37b1f48b4067ef0a8c4dc379122089a8cd6865d8bb6895dd74', NULL);
INSERT INTO events VALUES ('shop', 7, 1, 1798910611192, 'operator', 'operator', 'task.claim', 1, '{"rev":2,"set":{"status":"doing","assignee":"4791671b9c304be6","claimed_at":1798910611192},"from":"todo","holder":"run-1"}', '7a18a9816ee69eac73160f8582f424d88591a76ada665855a4fc754d5097d196', NULL);
INSERT INTO events VALUES ('shop', 8, 1, 1798910611956, '4791671b9c304be6', 'run-1', 'run.launch', NULL, '{"run":1,"lane":"script","role":"write","epoch":2,"excuse":null,"ended":"exit","status":0}', '1bd85f0f661dfccac9d223be6e9928cfe8b2a47504efe91155c25ee1d75c7ac7', NULL);
INSERT INTO events VALUES ('shop', 9, 1, 1798910611963, '4791671b9c304be6', 'run-1', 'run.report', NULL, '{"run":1,"round":1,"digests":{"report":"58a23dcbed76db0350d657b7fda49733a0164a4a072deb2d8762ce5c04c16b5e"}}', 'b04a4c3bb1cea7b689e2a3859e2ee78567a9dabb9c6b15cb3f4ea3cac799666e', '{"report":["79745b1dd94d9097f3eda222",""]}');
INSERT INTO events VALUES ('shop', 10, 1, 1798910612062, '4791671b9c304be6', 'run-1', 'run.commit', NULL, '{"run":1,"commit":"b1b4db2850fc356d6e0e9195b12c81adc6983a79"}', '2db1e53550edef00132456b7c9bd1144ff8359f96e87584f24ed0dfdf3a1bbce', NULL);
INSERT INTO events VALUES ('shop', 11, 1, 1798910612227, '4791671b9c304be6', 'run-1', 'gate.verdict', NULL, '{"run":1,"round":1,"gate":"credentials","commit":"b1b4db2850fc356d6e0e9195b12c81adc6983a79","outcome":"pass"}', 'a11191841bc33989bce0380f2f31c3c7567a446d56eada6303cb8335c6fc6785', NULL);
INSERT INTO events VALUES ('shop', 12, 1, 1798910612248, '4791671b9c304be6', 'run-1', 'gate.verdict', NULL, '{"run":1,"round":1,"gate":"diff","commit":"b1b4db2850fc356d6e0e9195b12c81adc6983a79","outcome":"pass"}', '074db2f1fbdb2569a527997998f765c5a914a0cc1d1ddc47339e07ece42ea560', NULL);
INSERT INTO events VALUES ('shop', 13, 1, 1798910612387, '4791671b9c304be6', 'run-1', 'gate.verdict', NULL, '{"run":1,"round":1,"gate":"check:test","commit":"b1b4db2850fc356d6e0e9195b12c81adc6983a79","outcome":"pass","tree":"babf99f2c02afb58bcb182578d4c04b9c9c777a2","sandbox":null}', 'a4bc811d56f2cbdc1ea9d6ffb69ed39dd1875c204f37c02ae6948401d9c5e1fe', NULL);
INSERT INTO events VALUES ('shop', 14, 1, 1798910612477, '4791671b9c304be6', 'run-1', 'gate.verdict', NULL, '{"run":1,"round":1,"gate":"settings","commit":"b1b4db2850fc356d6e0e9195b12c81adc6983a79","outcome":"pass"}', 'edb04f3b9989adc1bea82e4ed8cf4af94c49298bf37b10876fa9b89f79e82962', NULL);
INSERT INTO events VALUES ('shop', 15, 1, 1798910612639, '4791671b9c304be6', 'run-1', 'run.launch', NULL, '{"run":1,"lane":"judge","role":"review","epoch":2,"excuse":null,"ended":"exit","status":0}', '6d328e98c3a19cb5b5b45e2140cb3531952786667b1c892314770a6f70ac6e24', NULL);
INSERT INTO events VALUES ('shop', 16, 1, 1798910612687, '4791671b9c304be6', 'run-1', 'gate.verdict', NULL, '{"run":1,"round":1,"gate":"review:judge","commit":"b1b4db2850fc356d6e0e9195b12c81adc6983a79","outcome":"pass","tree":"babf99f2c02afb58bcb182578d4c04b9c9c777a2"}', '6fa90545f5108e6a092ae2dacfc37f41d6a496a8843dc0d1a66a3d67168aa3e2', NULL);
INSERT INTO events VALUES ('shop', 17, 1, 1798910612767, '4791671b9c304be6', 'run-1', 'run.pass', NULL, '{"run":1,"commit":"b1b4db2850fc356d6e0e9195b12c81adc6983a79","files":1,"added":1,"removed":0}', 'e873bc72663a8c93b662495a42a9816f75879a89ef21a49d02f9c09fd1e5de84', NULL);
INSERT INTO events VALUES ('shop', 18, 1, 1798910612768, '4791671b9c304be6', 'run-1', 'task.move', 1, '{"rev":3,"set":{"status":"review"},"from":"doing"}', '688c7dc3f1d7a5e9f4199af8c79fe4c811fde6cbfcd3068e2d889006d6117a96', NULL);
INSERT INTO events VALUES ('shop', 19, 1, 1798910612928, '4791671b9c304be6', 'run-1', 'run.receipt', NULL, '{"run":1,"task":1,"digest":"4078ff830e700deddb1976f872ed5f9580e722fbcb3f8874406408b0cb7de590","state":"merged","reason":null,"base":"b32c11d4a56011d57bec5ff346f2d0e0c4c696b4","head":"b1b4db2850fc356d6e0e9195b12c81adc6983a79","merged":"b2a761096903b6ab93cebf907b1d890043aa9b35","pr":null,"round":1,"files":1,"added":1,"removed":0,"seconds":1,"input_tokens":null,"output_tokens":null,"cost_usd":null,"digests":{"detail":"4fe4a41825fcd531ab9e1273deda415705defaf2b46c658d57ad2d837c0937b8"}}', '9dc5649d091857143cd7103bdb3fa74bfb2b5673bf7865aaba5f54e821acd083', '{"detail":["009fe92f7aa944282823a723","It is in main as b2a7610969."]}');
INSERT INTO events VALUES ('shop', 20, 1, 1798910612929, '4791671b9c304be6', 'run-1', 'task.merge', 1, '{"rev":4,"set":{"status":"done","branch":"treadle/R-0001-count-to-one","assignee":null,"claimed_at":null},"from":"review","former":"run-1","digests":{"why":"166949972850e93b1467657ec787bfa93ad7d250cbe9012b8cea871ba9e833c0"}}', 'e12481ec21875c08ef29eed9950bb6713890f7b9b006af7eb424c3282840a22c', '{"why":["6b638c0c42614af747658498","R-0001 merged"]}');
INSERT INTO events VALUES ('shop', 21, 1, 1798910613126, 'operator', 'operator', 'task.create', 2, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"criteria":[],"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"e9d33fdbee68578f17f791bbc263d916509649886140e3c509571fac4ccae85f","body":"a0df0f7bc8b63fd4d0a676a3e1a1d480b9e6d8eeb58fcb3b3b43165a3423c7f4"}}', '5de795e992e2e6abf418be52836b4cccb7929c1afe4d1228c3701737a7b30537', '{"title":["cc4272ca2be621f92c24297f","Count to two"],"body":["ce2e3d85706560cb8473405a",""]}');
INSERT INTO events VALUES ('shop', 22, 1, 1798910613245, 'operator', 'operator', 'run.stage', NULL, '{"run":2,"task":2,"digest":"53b360282f13e5f5f35ed460b4e2566cf08a935b998a467c11964106d23c7943"}', '7452703a1a8da78bc76d85ec8fe065c59d871dc9dbcd217887095cf9c27ff8fa', NULL);
INSERT INTO events VALUES ('shop', 23, 1, 1798910613250, 'operator', 'operator', 'run.fire', NULL, '{"run":2,"digest":"53b360282f13e5f5f35ed460b4e2566cf08a935b998a467c11964106d23c7943"}', '12ad89d949030542d3e3a161c887f5c9b488e4722b2d353e9c955c364bdcfbae', NULL);
INSERT INTO events VALUES ('shop', 24, 1, 1798910613253, 'operator', 'operator', 'task.claim', 2, '{"rev":2,"set":{"status":"doing","assignee":"9966be7617405291","claimed_at":1798910613253},"from":"todo","holder":"run-2"}', 'd7a26c8c4acb1e9e08baa4bcced77c7cdd4351436dd0bdb9852d17408b6c96f6', NULL);
INSERT INTO events VALUES ('shop', 25, 1, 1798910613649, '9966be7617405291', 'run-2', 'run.launch', NULL, '{"run":2,"lane":"spent","role":"write","epoch":2,"excuse":"quota","ended":"exit","status":75}', 'ebc1ca797eb5079e599fe544f11b5617fdaa119afb04fe0d2af614901989624e', NULL);
INSERT INTO events VALUES ('shop', 26, 1, 1798910613649, '9966be7617405291', 'run-2', 'lane.pause', NULL, '{"lane":"spent","resumes_at":1798912413649}', '789f38a16897796d39b01da2780ea20a0290922ec23eb2abc0ecbb876ebea091', NULL);
INSERT INTO events VALUES ('shop', 27, 1, 1798910613693, '9966be7617405291', 'run-2', 'run.receipt', NULL, '{"run":2,"task":2,"digest":"53b360282f13e5f5f35ed460b4e2566cf08a935b998a467c11964106d23c7943","state":"failed","reason":"agent_error","base":"b2a761096903b6ab93cebf907b1d890043aa9b35","head":"b2a761096903b6ab93cebf907b1d890043aa9b35","merged":null,"pr":null,"round":1,"files":0,"added":0,"removed":0,"seconds":0,"input_tokens":null,"output_tokens":null,"cost_usd":null,"digests":{"detail":"289a4ce5dbc8a86ea8d6b733c5ff1933e3ef168bcedf2fa12bcb65b8055ffa54"}}', 'ccd668f1537b8d210adb720b89ad5aaad746a16035cfd62845e3fe6348faa81f', '{"detail":["1154099c7d2624bd229385b9","spent is out of quota, and now paused."]}');
INSERT INTO events VALUES ('shop', 28, 1, 1798910613699, '9966be7617405291', 'run-2', 'task.release', 2, '{"rev":3,"set":{"status":"todo","assignee":null,"claimed_at":null},"from":"doing","former":"run-2","digests":{"why":"be337f0c1e882b3653d9baa3960a613fd963a993daeb99c959b5031daec034cd"}}', 'a3ec7db154b7fa21013d20c2c3542e5598ff1bbf1c18bc87946480359c606940', '{"why":["70cd9e188c82a94a5ed500d8","R-0002 failed: agent_error"]}');
INSERT INTO events VALUES ('shop', 29, 1, 1798910613798, 'operator', 'operator', 'task.create', 3, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"criteria":[],"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":["pay"],"after":[]},"digests":{"title":"57dc833c55d9a573bc0c5958bb7159c60c034815d466eb0dcf24beeba4b19906","body":"342eea8f08b2d7ded1e35ed42e77e16d92e359a1b1b64baaf201b92db798ca7f"}}', '2d41da98fee732032b9032d39059f848f08d9b42a2d87ef86f32ff02e986c70e', '{"title":["4b4d6522ab8e17950aa3d579","Repair the checkout"],"body":["0fa2d14c88a1f176769b9124","Zoë''s café 🙂\n\n    indented"]}');
INSERT INTO events VALUES ('shop', 30, 1, 1798910613814, 'operator', 'operator', 'task.create', 4, '{"rev":1,"set":{"status":"todo","priority":1,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"criteria":[],"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[3]},"digests":{"title":"aabb10515846049f0450434e58dfdd09b669e029a70c8c6340279c5d34f4253e","body":"617c01a0609a3f5df69fc405b15552048581257e0aba21f11a06523780ecdd63"}}', '3a91658be9870657715bd0270a421fdeb317a1b27683c38a774dfef7424ded29', '{"title":["cbbf31211103f98300bc8bd7","Announce it"],"body":["72b330c11b7a6cea46bbbd27",""]}');
INSERT INTO events VALUES ('shop', 31, 1, 1798910613828, 'operator', 'operator', 'task.create', 5, '{"rev":1,"set":{"status":"todo","priority":2,"parent":3,"source":null,"pr":null,"branch":null,"band":null,"criteria":[],"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"f2195dd05f3ad9f7c6491d35d89dc779f0ffcf2877e484e74ed28759ef1d0df6","body":"46c53787926b85dd310542effd84eaad785f5c9cf7fbc06abfd904b1a064d803"}}', '48cfd4142a3d76837aad315b874161b1596e2d3f8756d358a112935cab2ba3d4', '{"title":["dd0f2e54e1cc5f9de25eeb1f","Round the tax"],"body":["a0707cfcca810caab61f5b34",""]}');
INSERT INTO events VALUES ('shop', 32, 1, 1798910613834, 'operator', 'operator', 'task.create', 6, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"criteria":[],"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"6806da4456a27b8af3ff97199343b2ace393ce21487e41e0dead2dfac5b491f2","body":"fd196a574640f373cf57bbe7248476d0ed36272fe8089a2f9560021799f97c49"}}', '24257b40a59e8c9caa7ab7a4e62669676850cd23c42aecf6e7ec709e2525fa13', '{"title":["4722022d4a10f3988a2ef622","Take cheques"],"body":["1b3669ad3ef148b14033befc",""]}');
INSERT INTO events VALUES ('shop', 33, 1, 1798910613846, 'operator', 'operator', 'task.move', 6, '{"rev":2,"set":{"status":"dropped"},"from":"todo"}', 'c8e994889310e1528d84f3726e669561dbffa1e199135e6601a3ef16342830e7', NULL);
INSERT INTO events VALUES ('shop', 34, 1, 1798910613852, 'operator', 'operator', 'task.create', 7, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":"now","criteria":[],"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"dc57a2a466557a5005dc5be74f8080b8d9cc136a6247aa70cc3930f06873c0ef","body":"e0f9b5ce2fccde3601115f29cbf6e902eacaca09d039870823811a6f658533a3"}}', '57d7a3ed6a607abd2c3ed05d45294b55fa2619b555faf3aa1d0bca6a01aa852f', '{"title":["9997c4501ebe4eb5764beb78","Passkeys"],"body":["3ce339571aff8c0cf69e979c","Sign in without a password"]}');
INSERT INTO events VALUES ('shop', 35, 1, 1798910613899, 'operator', 'operator', 'plan.submit', NULL, '{"id":"T-0007","plan":"a75a66456f695af8e4b1af8a0d0872685dce2d0a89072aa89ac543d865de20fa","digests":{"plan":"c5640e74b0014e8dafb1038456156a536d0b346697671f00f20cc8bd1818935b"}}', '10dea0ed0fe820a627bcfcb1997cef559dca2f11746acef0b06c5e66e5509dd0', '{"plan":["7ad382a61903b69ebcd7030d","1. Store credentials.\n"]}');
INSERT INTO events VALUES ('shop', 36, 1, 1798910614102, 'operator', 'operator', 'gate.verdict', NULL, '{"gate":"judge","plan":"a75a66456f695af8e4b1af8a0d0872685dce2d0a89072aa89ac543d865de20fa","outcome":"pass","id":"T-0007","tries":1,"cost_usd":null}', '6aa90e2d566782622ee73b55cab783f8b15a64ece99dbc70a8ac976e09981ce5', NULL);
INSERT INTO events VALUES ('shop', 37, 1, 1798910614105, 'operator', 'operator', 'gate.verdict', NULL, '{"gate":"plan","plan":"a75a66456f695af8e4b1af8a0d0872685dce2d0a89072aa89ac543d865de20fa","outcome":"pass","id":"T-0007","seats":[36],"round":1,"is_last":false}', '38545307159fca078e6c3ec2b9ea04c5e8924143236939a4b6f424b38141aa1c', NULL);
INSERT INTO events VALUES ('shop', 38, 1, 1798910614109, 'operator', 'operator', 'task.create', 8, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"criteria":[],"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"4456beb35e8250a79bd8600ac8f2a31dee6a146dde7a086652263341daa857be","body":"5729bbc517ee25dec429741c6555460c0a98fd810f177ce095de0d03bcd509bc"}}', 'e4690fe42b13ac4d0247d36cb5681d9acf29d428532a720da3e89979ad6e89fb', '{"title":["f188a8c07a839a45a671d10a","Tidy the login"],"body":["e0ae1ec35b3eb1316710aa90",""]}');
INSERT INTO events VALUES ('shop', 39, 1, 1798910614134, '09d51fbb0296d61c', 'builder', 'task.claim', 5, '{"rev":2,"set":{"status":"doing","assignee":"09d51fbb0296d61c","claimed_at":1798910614134,"repository":"shop","touches":["src/**"]},"from":"todo","holder":"builder"}', '3436bee62fbebf37ac1bec55954a1e573c23c575b73f4cb2439b00715c2fd037', NULL);
INSERT INTO events VALUES ('shop', 40, 1, 1798910614152, '09d51fbb0296d61c', 'builder', 'task.handoff', 5, '{"rev":3,"set":{},"digests":{"note":"da00f9da00f7388b4475b64fd1a28653b1f3507c74726eca9890498c1fb0cbe9","handoff":"bc66b80162aa4dba00b99a5e11d3f72a0cf604d27cf13ad8067af9b0f8b4ec90"}}', 'a6c2accd628bc707b092db1d0b9d95f5c0b140a2b41a4c0bcdbfd3aeb2777f2f', '{"note":["8d2533f1c9ff0f054be1d1db","Halves go to the even cent"],"handoff":["fcafc9437f1ea170a7146a3a","rounding"]}');
INSERT INTO events VALUES ('shop', 41, 1, 1798910614179, 'operator', 'operator', 'task.import', 9, '{"rev":1,"set":{"status":"todo","priority":0,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"criteria":[],"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"times":{"created_at":1798910614177,"updated_at":1798910614177},"import":"beads","digests":{"title":"4b1880c6fd148960bd6166e39f8f698b324761d56d271ce68c45ecc37b872bdd","body":"c5bb002f68c0c796df9e9dd21ff34d11b64ab975cf48638246beccbc81a980ef","past":"b708f4fca636a0023b22e5982d676d243e4717f61ff2796e2e86affa6940c459"}}', 'f115ca2613c01164340df0cc71d516a2070a2b9cfb55a657407e9bdb2499ca38', '{"title":["bac2e85f313ce903eb115cbd","Gift cards"],"body":["b13a7ae1445d5fc9b9addfd6",""],"past":["bd3640ed75d392f42a855d26","[{\"action\":\"create\",\"at\":1798910614177,\"by\":\"unknown\",\"rev\":1}]"]}');
INSERT INTO events VALUES ('shop', 42, 1, 1798910614179, 'operator', 'operator', 'task.import', 10, '{"rev":1,"set":{"status":"todo","priority":0,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"criteria":[],"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[9]},"times":{"created_at":1798910614177,"updated_at":1798910614177},"import":"beads","digests":{"title":"898f80a12288a8efaa6de43018d9b8f96c80d7e643548c1ab92ebce8b980a56a","body":"f268c12364ff65d1c4629dc78b8ed1e12500f76acf7ffe3277e723f349e3a805","past":"cc68121b5525b6c0156baa48d5220a15176827db5d3bc320bcb9dd076ee649da"}}', '92805f1d61bbf51335575f2f652d885de3e01d9533c34ad0e41f422a230a85d0', '{"title":["a5ed0872153d71c65acdb376","Gift wrap"],"body":["863ad7f67b3b77e5d0ff2bb9",""],"past":["8e7a1fd1b3853a5c8da46cec","[{\"action\":\"create\",\"at\":1798910614177,\"by\":\"unknown\",\"rev\":1}]"]}');
INSERT INTO events VALUES ('shop', 43, 1, 1798910615036, '1eaf188398b3066d', 'claude-1', 'task.claim', 3, '{"rev":2,"set":{"status":"doing","assignee":"1eaf188398b3066d","claimed_at":1798910615035,"minutes":45,"repository":"shop","touches":["src/cart.py"]},"from":"todo","holder":"claude-1"}', 'a6f3e920968d5125fbceae9a489a5c9231f475a17602baad53fac38eff110791', NULL);
INSERT INTO events VALUES ('shop', 44, 1, 1798910615193, 'ddfd3a58008102da', 'codex-1', 'task.claim', 8, '{"rev":2,"set":{"status":"doing","assignee":"ddfd3a58008102da","claimed_at":1798910615192,"minutes":45,"repository":"shop","touches":["src/auth/**"],"exclusive":true},"from":"todo","holder":"codex-1"}', '73b5cebc0e1bd9e44201c90558b37c55ba733db146fe27a8d96c2dc44464d31e', NULL);
INSERT INTO events VALUES ('shop', 45, 1, 1798910615810, '1eaf188398b3066d', 'claude-1', 'agent.report', NULL, '{"digests":{"stage":"7198317f65e63f0b35abc910f4850de0252b94f4732bec5291539d08ec11ae66","note":"7cd05c07db0c15afeaded6da06eb8cc40421384a4bd9e8f74258f6b9dd863d94"}}', 'a8a778775032d0a883916ef8266dcf1c6f9ffdd50b337c29e0cc97888dce1dcc', '{"stage":["883e3c8924cd616005ab822f","testing"],"note":["108ba10f3430ded77ad51559","Nearly there"]}');
INSERT INTO events VALUES ('shop', 46, 1, 1798910615891, '1eaf188398b3066d', 'claude-1', 'rotation.open', NULL, '{"id":"H-0001","host":"claude","claims":["T-0003"],"runs":[],"session":"claude:febb2d7b-64fd-4730-b24b-b9da9f25b2a4","orchestrates":true,"digests":{"goal":"0222aa523385b4b69796870fbc0af63f9bb1e23e52a11e7ae843c52b0442c5e3","remaining":"3dd4bbe9053251e4129ca72850ef9a22b35603d93a059c4a643e116fc68e5840","step1":"7e6f31d941a2d9447d3d0687b283b4f3ab7b51f3b2d00e71846626f84dd25285"}}', '8768df82fad10f2d5e44d27bb402d936bafb3ee52a82aed98b1b216d76382099', '{"goal":["037869ca6690ca0ca999977e","Refunds"],"remaining":["3e6cddb628769b0fbb67308f","The tests"],"step1":["9f5ee914e97f64b99c41e296","Merge"]}');
INSERT INTO events VALUES ('shop', 47, 1, 1798910615950, 'ddfd3a58008102da', 'codex-1', 'task.release', 8, '{"rev":3,"set":{"status":"todo","assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false},"from":"doing","former":"codex-1","digests":{"why":"a4dddd2458ca0282a9d420fdf49d0175837b3814c1f1a7301d2b8b5e1665842f"}}', 'cc3c7101e0a8b59d086eb12ac8e156b04a8a3b9d976d101d7757236251d67c36', '{"why":["9a146d450cd4df52e5853cf5","the session ended"]}');
INSERT INTO events VALUES ('shop', 48, 1, 1798910616002, '5762f964f38d687c', 'author', 'task.create', 11, '{"rev":1,"set":{"status":"todo","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"criteria":["A used voucher is refused"],"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"d5ed219b9968c68d86aede4b3808390c5def57cebe1472a69e2bc8fcba539a33","body":"fe7e2bd3e557f4f00c996199c0fa7d47e933b386a7a2c2e60feb569a105a69f3"}}', '66edecee0e4b35d6f2688484c7c4c77b843161598d3fd3bd88e43f352c52bb2b', '{"title":["ce8979a6150f0bd4419d65d7","Take vouchers"],"body":["30c4fd9fcb373ba27e5289e0",""]}');
INSERT INTO events VALUES ('shop', 49, 1, 1798910616015, '5762f964f38d687c', 'author', 'task.claim', 11, '{"rev":2,"set":{"status":"doing","assignee":"5762f964f38d687c","claimed_at":1798910616015},"from":"todo","holder":"author"}', 'c3c40843fbb469b0f6eeafd6650f0fed3ceb0e927ac35f6058a74e8f4a37d7e0', NULL);
INSERT INTO events VALUES ('shop', 50, 1, 1798910616117, '5762f964f38d687c', 'author', 'task.finish', 11, '{"rev":3,"set":{"status":"review","branch":"vouchers","assignee":null,"claimed_at":null},"from":"doing","hand_in":{"author":"5762f964f38d687c","handle":"author","is_recorded":true,"work":{"repository":"shop","tip":"eaa23cc1113d9dbfc453488dbeccd6f7aa2ce0b3","base":"b2a761096903b6ab93cebf907b1d890043aa9b35","head":"eaa23cc1113d9dbfc453488dbeccd6f7aa2ce0b3","snapshot":"eaa23cc1113d9dbfc453488dbeccd6f7aa2ce0b3","is_snapshot_whole":true,"needs_merge":true,"ref":"refs/treadle/hand-ins/56f7ccea-1/T-0011","since":1798910616015,"files":1,"added":1,"removed":0,"includes":[],"held_with":[]}},"former":"author","digests":{"note":"f2ca412c06429cd9d6117de1a918423c60062a67990c3c7d16fc2d0f9900c82c","branch":"5dd794e1d22a8a3cf443fa92c1261b570829cffbfab8b3bf1df114f4419c8461","files":"379c1b0b8edb116bae5c28824b8b63fc8f0d007594ac2a35030296567cbc3cca"}}', '1a0b54d9986c9238822587da756beeeff7178de15678414b346c5bcb48fa6c56', '{"note":["70b03b662f449d59bc0b75aa","No expiry yet"],"branch":["9e893ae31b74f999cd408cf4","vouchers"],"files":["bd8fbb2c0b04dd2c071e9568","vouchers.py"]}');
INSERT INTO events VALUES ('shop', 51, 1, 1798910616137, 'operator', 'operator', 'mail.send', NULL, '{"id":"m-er0yfkyq","thread":"m-er0yfkyq","to_project":"shop","to_actor":"09d51fbb0296d61c","kind":"message","to":"@builder","reply_to":null,"digests":{"body":"93570b75483f685fe56d1061359d1c0f399aec95c928185ce29b80c2008a46fa"}}', '362c527b0578c6dc0ce60d8f29db2a05819fac8e13c3344e00d36a6e476d7165', '{"body":["38c297a074b606684c72e0db","Mind the tax"]}');
INSERT INTO events VALUES ('shop', 52, 1, 1798910616156, '09d51fbb0296d61c', 'builder', 'mail.send', NULL, '{"id":"m-pvae1fee","thread":"m-er0yfkyq","to_project":"shop","to_actor":"operator","kind":"message","to":"@operator","reply_to":"m-er0yfkyq","digests":{"body":"88eec590e563b3e42944a955b4a13c966da374424666938943862a1814334ff0"}}', 'edc01111a73498f32c403609865eed1544eaadfaa49bddbedefbb444e626a708', '{"body":["db129e709775c19a63646f26","I will"]}');
INSERT INTO events VALUES ('shop', 54, 1, 1798910616176, 'operator', 'operator', 'text.redact', NULL, '{"event":53}', '3a2af4bb8e22a17b5b612e5cf47b8bdd20ac86f0518d189fc08fa6181680db07', NULL);
INSERT INTO events VALUES ('shop', 53, 1, 1798910616168, 'operator', 'operator', 'mail.send', NULL, '{"id":"m-e9qj04av","thread":"m-e9qj04av","to_project":"shop","to_actor":"09d51fbb0296d61c","kind":"message","to":"@builder","reply_to":null,"digests":{"body":"3b810a5de073ff71ac18c429fcf8f3747a1a5714f26b200a6491918fbca4dede"}}', '897dc39f4d6f77944bc83274994af5ba44f24e3fbb8b94a697bf6e338a2467cd', '54');
INSERT INTO events VALUES ('shop', 58, 1, 1798910616220, 'operator', 'operator', 'mail.send', NULL, '{"id":"m-zz9s72qc","thread":"m-zz9s72qc","to_project":"shop","to_actor":"09d51fbb0296d61c","kind":"answer","to":"@builder","reply_to":null,"digests":{"body":"dabf02613d94ada45c2419df95907a65b80c8010b1e67817e1a32a626504bbba","subject":"c942a2667d18eeff036e509cfd5222aaab3848e6efab963d535f5a4a1991cbe6"}}', '37529f36f62f8c96de27e5b40251ef6adcd6fe85b0b72d9f13ae1c8bd96cc7c6', '{"body":["857f1d8224b489c4609c03d1","Euros"],"subject":["7bcbefaf65d1d5dc6d881fd2","Q-0002 answered: Which currency?"]}');
INSERT INTO events VALUES ('shop', 59, 1, 1798910616221, 'operator', 'operator', 'question.answered', NULL, '{"num":2,"reply":"m-zz9s72qc","chosen":null}', '2f4607930594d47e55c5851d5413af15e191f286960ddd642f1228397f7a3e45', NULL);
INSERT INTO events VALUES ('shop', 61, 1, 1798910616232, 'operator', 'operator', 'mail.send', NULL, '{"id":"m-vkfda5tt","thread":"m-vkfda5tt","to_project":"shop","to_actor":"09d51fbb0296d61c","kind":"answer","to":"@builder","reply_to":null,"digests":{"body":"6412c3cc7a3e6cef5380ee3e35368119744b1150efac11db1f8c1125195df4d5","subject":"7f79fe86a214dc0012ea3027dd3c39cb2d9d14d04b56a5a9b1e3625311eead72"}}', 'f6616b2bf64a4239e4d275f6308f9a0ac3db1abedf3178c4def15034cec0ced9', '{"body":["6246928d790c25ac40e9214e","builder may publish the price list, once, until 2027-01-02T18:23:36.231Z. This message is not the grant: make the same request again, and go ahead only if that succeeds."],"subject":["34ad8ec92c599366e5904132","E-0001 approved"]}');
INSERT INTO events VALUES ('shop', 62, 1, 1798910616232, 'operator', 'operator', 'effect.approved', NULL, '{"num":1,"reply":"m-vkfda5tt","expires_at":1798914216231}', 'ab6eac9a740ef095fffee9d6b1375a961e74854266eadb48e26468dca0dcc9b8', NULL);
INSERT INTO events VALUES ('shop', 63, 1, 1798910616240, 'operator', 'operator', 'access.denied', NULL, '{"host":"gemini"}', '08fee49940421eb474ea3765d5867fa96838fc4411eb8d2b6658ee52a5a7f6d8', NULL);
INSERT INTO events VALUES ('shop', 55, 1, 1798910616186, '09d51fbb0296d61c', 'builder', 'notice.post', NULL, '{"expires_at":1798939416186,"digests":{"notice":"ba2df29f6748a9b66b2dfc02a30a45a994142bd532d3f3def01d4946bc7cc0ab"}}', '5260281505ec5e37871d61604731d88dccd45819d5392ac4883ae1de00dfa8e9', '{"notice":["d029919983e7eb0ff6dfe249","Frozen on Friday"]}');
INSERT INTO events VALUES ('shop', 56, 1, 1798910616195, '09d51fbb0296d61c', 'builder', 'question.open', NULL, '{"num":1,"blocks":[4],"digests":{"question":"55642913d822cb9e8b9d370f38d20f55f3f672ddee0d8ecf36662f2101aa9fd5","option0":"11e3f8fde4ba61740b217577817d55a37dd1702fb6b14b11057d25f633063356","option1":"57c201c043f04285c584d248ae5a4b87ab90f616f102fe0faecb7828c562e481"}}', '3824dde25c99ad2dbc450cbb772e3469f114c41eb338f7b7b5056f91c690502c', '{"question":["43a3070ef2519f4c87ce1edc","Which bank?"],"option0":["a50031898add4a351afc2440","North"],"option1":["3f5c233f8108692e5d852a65","South"]}');
INSERT INTO events VALUES ('shop', 57, 1, 1798910616212, '09d51fbb0296d61c', 'builder', 'question.open', NULL, '{"num":2,"blocks":[],"digests":{"question":"80cb2e3b6cde3ccfea9d3536eb6bdbcd77248cc858df51074490a61e2836381b"}}', '20134ffd0a0ba3351ff601eda5f605692305ad7efac880bf7c96dcb7ed198467', '{"question":["5b4407936d9809873b4aad59","Which currency?"]}');
INSERT INTO events VALUES ('shop', 60, 1, 1798910616226, '09d51fbb0296d61c', 'builder', 'effect.open', NULL, '{"num":1,"effect":"publish","digests":{"target":"1dec7dcc80f6ba069af72f29ac47682b4d069861d5ee0e0d86f1e1d81f2fa348"}}', 'e55085e85c501dde35868da87d5d61160ed4c4ab95583679661dd34026aac6b3', '{"target":["30d69d0e3c6adff21c4d9fb1","the price list"]}');
INSERT INTO events VALUES ('blog', 1, 1, 1798910616406, 'operator', 'operator', 'project.create', NULL, '{}', '245171dc2e05c3fca676a18c74da45677892e911d235afa3c296d3d56ddf7e78', NULL);
INSERT INTO events VALUES ('blog', 2, 1, 1798910616411, 'operator', 'operator', 'project.clone', NULL, '{"repository":"blog"}', '29a34f6e800022dfed54a3620a50a41514b2136c3876dddb8f69b695cc1e82e5', NULL);
INSERT INTO events VALUES ('blog', 3, 1, 1798910616583, 'operator', 'operator', 'token.create', NULL, '{"id":"ana","owner":"ana","role":"agent"}', 'e6280ed069e548827c8aa3f3f832c84c8b2f3d6dcee1aacc4fa5dc00a3c764bf', NULL);
INSERT INTO events VALUES ('blog', 4, 1, 1798910616661, 'd0d5df021cf246fd', 'ana', 'project.clone', NULL, '{"repository":"blog","token":"ana"}', '503d7922f00c99ada8cec33d3223df76deb4b5b2f8f7316f98f9a3e601027d9e', NULL);
INSERT INTO events VALUES ('blog', 5, 1, 1798910616773, 'operator', 'operator', 'token.create', NULL, '{"id":"metrics","owner":"metrics","role":"agent"}', '709b46b1d7bf2b4657902c45da747130c057ad2b92a74a0907afd1a5f8ec0332', NULL);
INSERT INTO events VALUES ('blog', 6, 1, 1798910616792, 'operator', 'operator', 'token.revoke', NULL, '{"id":"metrics"}', 'c1589c9dab4cc1e79c624161f460c40bc34bea8f8f73a522bddd5531935904a2', NULL);
INSERT INTO events VALUES ('blog', 7, 1, 1798910616806, 'operator', 'operator', 'token.create', NULL, '{"id":"contractor","owner":"contractor","role":"agent"}', 'b770019c4e859ae572fc04a8a8d498d5b716e86f8029f502f823b6fcdc0c8186', NULL);
INSERT INTO events VALUES ('blog', 8, 1, 1798910616847, 'd0d5df021cf246fd', 'ana', 'task.create', 1, '{"rev":1,"set":{"status":"backlog","priority":2,"parent":null,"source":null,"pr":null,"branch":null,"band":null,"criteria":[],"assignee":null,"claimed_at":null,"minutes":null,"repository":null,"touches":[],"exclusive":false,"labels":[],"after":[]},"digests":{"title":"1497b996fc74606dbbae0d3f7bae9b827bf0d61bdcac4dede37b55dfc519527f","body":"4b5a1d7f0a31b14a83a93c5ccffd1d9af02e3bf5fbae1bbfd106e156eda2a65b"},"token":"ana"}', '898d636b01217839c85ea2ac1a7241b1f4d2c8c761615be74b1b52506200d80b', '{"title":["f2d71a2b485377b3f907b6fc","Write about the checkout"],"body":["2c809799f945bfcc99452651",""]}');
INSERT INTO events VALUES ('blog', 9, 1, 1798910616886, 'd0d5df021cf246fd', 'ana', 'memory.write', NULL, '{"id":"ana:681685b4","token":"ana"}', '0344b60cdae4c334cd0426d732aae9e6df45c0382e2ccfddb077c95f403539ea', NULL);
INSERT INTO events VALUES ('blog', 10, 1, 1798910616912, 'operator', 'operator', 'mail.send', NULL, '{"id":"m-6pzxhg2w","thread":"m-6pzxhg2w","to_project":"shop","to_actor":null,"kind":"request","to":"project:shop","reply_to":null,"digests":{"body":"b3e9d97f255ac3d9fe0724b10717ef872c2949cda21636238162978e0e20c37a"}}', '42308b5bd1c9c0dcc90159d0948ee82835f362bbad2be39836e07f972a5a0754', '{"body":["7d7b174140b95be1416e778e","Send us the prices"]}');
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
INSERT INTO results VALUES ('shop', 'operator', 'task_add', 'once', '3d33d97cf5d9b27c1a616bf16ae9fe23c2098454a25d6ff829530e2806bd7e63', '{"id": "T-0004", "title": "Announce it", "status": "todo", "assignee": null, "rev": 1, "priority": 1, "ready": false, "after": ["T-0003"], "blocked_by": ["T-0003"], "waits_for": [], "parent": null, "band": null, "labels": [], "source": null, "pr": null, "branch": null, "criteria": [], "claim": null, "created": "2027-01-02T17:23:33.814Z", "updated": "2027-01-02T17:23:33.814Z"}', NULL);
INSERT INTO results VALUES ('blog', 'd0d5df021cf246fd', 'task_add', 'retry-06b8bdaa64e5eebe40ba9d41', 'dd12d141dc61c741ce9bf5a2cc227610c7702cacde35286cf5f22b61a20cdcef', '{"id": "T-0001", "title": "Write about the checkout", "status": "backlog", "assignee": null, "rev": 1, "priority": 2, "ready": true, "after": [], "blocked_by": [], "waits_for": [], "parent": null, "band": null, "labels": [], "source": null, "pr": null, "branch": null, "criteria": [], "claim": null, "created": "2027-01-02T17:23:36.847Z", "updated": "2027-01-02T17:23:36.847Z"}', 1798997016864);
INSERT INTO results VALUES ('blog', 'd0d5df021cf246fd', 'memory_write', 'retry-0a24f0baabe30db01a81005d', '8faa8fb593dbff2615db8c17ae87ea6608ceb16cbfa17b0f4b6a53cdb3a6190d', '"ana:681685b4"', 1798997016886);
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
INSERT INTO actors VALUES ('4791671b9c304be6', 'run-1', 'run-1', 1, 'run:', NULL, 1, 1798910611703, 'gone', 37849917, 1, NULL, NULL, NULL, '', NULL);
INSERT INTO actors VALUES ('9966be7617405291', 'run-2', 'run-2', 1, 'run:', NULL, 1, 1798910613422, 'gone', 37851636, 1, NULL, NULL, NULL, '', NULL);
INSERT INTO actors VALUES ('09d51fbb0296d61c', 'builder', 'builder', 0, NULL, NULL, 0, 1798910614124, 'gone', 37852338, 0, NULL, NULL, NULL, '', NULL);
INSERT INTO actors VALUES ('1eaf188398b3066d', 'claude-1', 'claude-1', 1, 'claude:febb2d7b-64fd-4730-b24b-b9da9f25b2a4', 'gone|1835|gone+3785239', 0, 1798910614949, 'gone', 37853163, 0, 'orchestrator', '/tmp/treadle-release/test_fill_postgresql_0/febb2d7b-64fd-4730-b24b-b9da9f25b2a4.jsonl', NULL, '', NULL);
INSERT INTO actors VALUES ('ddfd3a58008102da', 'codex-1', 'codex-1', 1, 'codex:4aa9dc57-8ea4-49db-a38d-e5e969f40318', NULL, 0, 1798910615130, 'gone', 37853344, 1, NULL, NULL, NULL, '', NULL);
INSERT INTO actors VALUES ('5762f964f38d687c', 'author', 'author', 0, NULL, NULL, 0, 1798910615992, 'gone', 37854206, 0, NULL, NULL, NULL, '', NULL);
INSERT INTO actors VALUES ('operator', 'operator', 'operator', 0, NULL, NULL, 0, 1798910616135, 'gone', 37854349, 0, NULL, NULL, NULL, '', NULL);
INSERT INTO actors VALUES ('d0d5df021cf246fd', 'ana', 'ana', 0, NULL, NULL, 0, 1798910616677, '', 37854891, 0, NULL, NULL, NULL, 'ana', NULL);
INSERT INTO actors VALUES ('19d72e30c90ac208', 'metrics', 'metrics', 0, NULL, NULL, 0, 1798910616766, '', 37854980, 0, NULL, NULL, NULL, 'metrics', NULL);
INSERT INTO actors VALUES ('10663cfe7d1c048d', 'contractor', 'contractor', 0, NULL, NULL, 0, 1798910616805, '', 37855019, 0, NULL, NULL, NULL, 'contractor', NULL);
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
INSERT INTO sessions VALUES ('claude:febb2d7b-64fd-4730-b24b-b9da9f25b2a4', '1eaf188398b3066d');
INSERT INTO sessions VALUES ('codex:4aa9dc57-8ea4-49db-a38d-e5e969f40318', 'ddfd3a58008102da');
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
INSERT INTO presence VALUES ('shop', '09d51fbb0296d61c', '/tmp/treadle-release/test_fill_postgresql_0/shop', 'main', 1798910614125, NULL, NULL, 0);
INSERT INTO presence VALUES ('shop', 'ddfd3a58008102da', '/tmp/treadle-release/test_fill_postgresql_0/side', 'side', 1798910615132, NULL, NULL, 1798910615132);
INSERT INTO presence VALUES ('shop', '1eaf188398b3066d', '/tmp/treadle-release/test_fill_postgresql_0/shop', 'main', 1798910614950, 45, NULL, 1798910614950);
INSERT INTO presence VALUES ('shop', '5762f964f38d687c', '/tmp/treadle-release/test_fill_postgresql_0/vouchers', 'vouchers', 1798910615995, NULL, NULL, 0);
INSERT INTO presence VALUES ('blog', 'd0d5df021cf246fd', NULL, NULL, 1798910616831, NULL, NULL, 0);
CREATE INDEX presence_by_actor ON presence (actor, project);
CREATE TABLE said (
    session TEXT NOT NULL,
    topic TEXT NOT NULL,
    at BIGINT NOT NULL,
    PRIMARY KEY (session, topic)
);
INSERT INTO said VALUES ('claude:febb2d7b-64fd-4730-b24b-b9da9f25b2a4', 'briefing', 1798910614972);
INSERT INTO said VALUES ('codex:4aa9dc57-8ea4-49db-a38d-e5e969f40318', 'briefing', 1798910615148);
INSERT INTO said VALUES ('claude:febb2d7b-64fd-4730-b24b-b9da9f25b2a4', 'claim shop 5 1798910614134', 1798910615298);
INSERT INTO said VALUES ('codex:4aa9dc57-8ea4-49db-a38d-e5e969f40318', 'edits 1eaf188398b3066d 1798910615377 src/cart.py', 1798910615463);
INSERT INTO said VALUES ('codex:4aa9dc57-8ea4-49db-a38d-e5e969f40318', 'claim shop 3 1798910615035', 1798910615463);
INSERT INTO said VALUES ('codex:4aa9dc57-8ea4-49db-a38d-e5e969f40318', 'claim shop 5 1798910614134', 1798910615463);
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
INSERT INTO rotations VALUES ('shop', 1, 46, '1eaf188398b3066d', 'claude:febb2d7b-64fd-4730-b24b-b9da9f25b2a4', 'waiting', 'f1bcaed5a4bba3d0ff9ba84f', '/tmp/treadle-release/test_fill_postgresql_0/shop');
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
INSERT INTO tasks VALUES ('shop', 1, 4, 1798910609661, 1798910612929, 'done', 2, NULL, NULL, NULL, 'treadle/R-0001-count-to-one', NULL, NULL, NULL, NULL, '[]', 0, 'Count to one', '', NULL, 'done  -1:', NULL);
INSERT INTO tasks VALUES ('shop', 2, 3, 1798910613126, 1798910613699, 'todo', 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Count to two', '', NULL, 'todo  -1:', NULL);
INSERT INTO tasks VALUES ('shop', 6, 2, 1798910613834, 1798910613846, 'dropped', 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Take cheques', '', NULL, 'dropped  -1:', NULL);
INSERT INTO tasks VALUES ('shop', 7, 1, 1798910613852, 1798910613852, 'todo', 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Passkeys', 'Sign in without a password', 'now', 'todo  -1: (deliverables)', NULL);
INSERT INTO tasks VALUES ('shop', 5, 3, 1798910613828, 1798910614152, 'doing', 2, 3, NULL, NULL, NULL, '09d51fbb0296d61c', 1798910614134, NULL, 'shop', '["src/**"]', 0, 'Round the tax', '', NULL, 'doing 09d51fbb0296d61c -1:', NULL);
INSERT INTO tasks VALUES ('shop', 9, 1, 1798910614177, 1798910614177, 'todo', 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Gift cards', '', NULL, 'todo  -1:', NULL);
INSERT INTO tasks VALUES ('shop', 10, 1, 1798910614177, 1798910614177, 'todo', 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Gift wrap', '', NULL, 'todo  -1: todo', NULL);
INSERT INTO tasks VALUES ('shop', 3, 2, 1798910613798, 1798910615036, 'doing', 2, NULL, NULL, NULL, NULL, '1eaf188398b3066d', 1798910615035, 45, 'shop', '["src/cart.py"]', 0, 'Repair the checkout', 'Zoë''s café 🙂

    indented', NULL, 'doing 1eaf188398b3066d 45:', NULL);
INSERT INTO tasks VALUES ('shop', 8, 3, 1798910614109, 1798910615950, 'todo', 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Tidy the login', '', NULL, 'todo  -1:', NULL);
INSERT INTO tasks VALUES ('shop', 11, 3, 1798910616002, 1798910616117, 'review', 2, NULL, NULL, NULL, 'vouchers', NULL, NULL, NULL, NULL, '[]', 0, 'Take vouchers', '', NULL, 'review  -1:', '["A used voucher is refused"]');
INSERT INTO tasks VALUES ('shop', 4, 1, 1798910613814, 1798910613814, 'todo', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Announce it', '', NULL, 'todo  -1: (answer) doing', NULL);
INSERT INTO tasks VALUES ('blog', 1, 1, 1798910616847, 1798910616847, 'backlog', 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '[]', 0, 'Write about the checkout', '', NULL, 'backlog  -1:', NULL);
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
INSERT INTO piles VALUES ('shop', 'doing 09d51fbb0296d61c -1:', 'doing', '09d51fbb0296d61c', NULL, 1);
INSERT INTO piles VALUES ('shop', 'doing 1eaf188398b3066d 45:', 'doing', '1eaf188398b3066d', 45, 1);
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
INSERT INTO alerts VALUES ('09d51fbb0296d61c', 'shop', 43, 3, 'paths', 0);
INSERT INTO alerts VALUES ('09d51fbb0296d61c', 'shop', 47, 8, 'released', 0);
CREATE INDEX alerts_by_task ON alerts (project, task);
CREATE TABLE parked (
    actor TEXT NOT NULL,
    project TEXT NOT NULL,
    task BIGINT NOT NULL,
    claim TEXT NOT NULL,
    PRIMARY KEY (actor, project, task)
);
INSERT INTO parked VALUES ('ddfd3a58008102da', 'shop', 8, '{"status": "doing", "minutes": 45, "repository": "shop", "touches": ["src/auth/**"], "exclusive": true, "left_in": "todo"}');
CREATE TABLE watchers (
    project TEXT NOT NULL,
    task BIGINT NOT NULL,
    actor TEXT NOT NULL,
    because BIGINT NOT NULL, 
    PRIMARY KEY (project, task, actor, because)
);
INSERT INTO watchers VALUES ('shop', 3, '09d51fbb0296d61c', 5);
INSERT INTO watchers VALUES ('shop', 5, '1eaf188398b3066d', 3);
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
INSERT INTO footprints VALUES ('shop', 'shop', 'src/cart.py', '/tmp/treadle-release/test_fill_postgresql_0/shop', '1eaf188398b3066d', 1798910615377, 'b2a761096903b6ab93cebf907b1d890043aa9b35');
INSERT INTO footprints VALUES ('shop', 'shop', 'src/cart.py', '/tmp/treadle-release/test_fill_postgresql_0/side', 'ddfd3a58008102da', 1798910615527, 'b2a761096903b6ab93cebf907b1d890043aa9b35');
CREATE TABLE workplaces (
    project TEXT NOT NULL,
    worktree TEXT NOT NULL,
    actor TEXT NOT NULL,
    PRIMARY KEY (project, worktree)
);
INSERT INTO workplaces VALUES ('shop', '/tmp/treadle-release/test_fill_postgresql_0/side', 'ddfd3a58008102da');
INSERT INTO workplaces VALUES ('shop', '/tmp/treadle-release/test_fill_postgresql_0/vouchers', '5762f964f38d687c');
CREATE TABLE radar_pairs (
    project TEXT NOT NULL,
    worktree TEXT NOT NULL,
    other TEXT NOT NULL,
    finding TEXT NOT NULL,
    found_at BIGINT NOT NULL,
    tried_at BIGINT NOT NULL,
    PRIMARY KEY (project, worktree, other)
);
INSERT INTO radar_pairs VALUES ('shop', '/tmp/treadle-release/test_fill_postgresql_0/shop', '/tmp/treadle-release/test_fill_postgresql_0/side', '{"paths": ["src/cart.py"], "conflicts": ["src/cart.py"], "unchecked": {}, "state": "0cc7cd4054c3e60a4456fcb5935111fb982f7211654475d56b4488f0467d2d66", "read": ["src/cart.py"], "trunk": null}', 1798910615592, 1798910615592);
INSERT INTO radar_pairs VALUES ('shop', '/tmp/treadle-release/test_fill_postgresql_0/shop', '/tmp/treadle-release/test_fill_postgresql_0/shop', '{"paths": [], "conflicts": [], "unchecked": {}, "state": "12acb01dee413e10694c9738d2f7d799e985da67f0ab756149b0278fac365564", "read": [], "trunk": null}', 1798910615592, 1798910615592);
INSERT INTO radar_pairs VALUES ('shop', '/tmp/treadle-release/test_fill_postgresql_0/side', '/tmp/treadle-release/test_fill_postgresql_0/side', '{"paths": [], "conflicts": [], "unchecked": {}, "state": "81d62f18d2b370a0c6c5d78febaee833e2a6931c7047029ca9331bbf675dc1da", "read": [], "trunk": null}', 1798910615592, 1798910615592);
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
INSERT INTO conflicts VALUES ('shop', '/tmp/treadle-release/test_fill_postgresql_0/side', '/tmp/treadle-release/test_fill_postgresql_0/shop', 'ddfd3a58008102da', '{"claude-1": ["src/cart.py"]}', '[]');
INSERT INTO conflicts VALUES ('shop', '/tmp/treadle-release/test_fill_postgresql_0/shop', '/tmp/treadle-release/test_fill_postgresql_0/side', '1eaf188398b3066d', '{"codex-1": ["src/cart.py"]}', '[]');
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
INSERT INTO messages VALUES ('blog', 10, 'm-6pzxhg2w', 'm-6pzxhg2w', 0, 1798910616912, 'operator', 'shop', NULL, 1799515416912);
INSERT INTO messages VALUES ('shop', 51, 'm-er0yfkyq', 'm-er0yfkyq', 0, 1798910616137, 'operator', 'shop', '09d51fbb0296d61c', 0);
INSERT INTO messages VALUES ('shop', 52, 'm-pvae1fee', 'm-er0yfkyq', 1, 1798910616156, '09d51fbb0296d61c', 'shop', 'operator', 0);
INSERT INTO messages VALUES ('shop', 53, 'm-e9qj04av', 'm-e9qj04av', 0, 1798910616168, 'operator', 'shop', '09d51fbb0296d61c', 0);
INSERT INTO messages VALUES ('shop', 58, 'm-zz9s72qc', 'm-zz9s72qc', 0, 1798910616220, 'operator', 'shop', '09d51fbb0296d61c', 0);
INSERT INTO messages VALUES ('shop', 61, 'm-vkfda5tt', 'm-vkfda5tt', 0, 1798910616232, 'operator', 'shop', '09d51fbb0296d61c', 0);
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
INSERT INTO mailboxes VALUES ('blog', 'd0d5df021cf246fd', 0, 0, 0, 1, NULL, 0);
INSERT INTO mailboxes VALUES ('shop', '09d51fbb0296d61c', 5, 5, 0, 1, NULL, 0);
INSERT INTO mailboxes VALUES ('shop', '1eaf188398b3066d', 1, 1, 0, 1, NULL, 0);
INSERT INTO mailboxes VALUES ('shop', '5762f964f38d687c', 1, 1, 0, 1, NULL, 0);
INSERT INTO mailboxes VALUES ('shop', 'ddfd3a58008102da', 0, 0, 0, 0, NULL, 0);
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
INSERT INTO deliveries VALUES ('shop', '09d51fbb0296d61c', 1, 'm-er0yfkyq', 0, 0);
INSERT INTO deliveries VALUES ('shop', '09d51fbb0296d61c', 2, 'm-e9qj04av', 0, 0);
INSERT INTO deliveries VALUES ('shop', '09d51fbb0296d61c', 3, 'm-zz9s72qc', 0, 0);
INSERT INTO deliveries VALUES ('shop', '09d51fbb0296d61c', 4, 'm-vkfda5tt', 0, 0);
INSERT INTO deliveries VALUES ('shop', '09d51fbb0296d61c', 5, 'm-6pzxhg2w', 0, 0);
INSERT INTO deliveries VALUES ('shop', '1eaf188398b3066d', 1, 'm-6pzxhg2w', 0, 0);
INSERT INTO deliveries VALUES ('shop', '5762f964f38d687c', 1, 'm-6pzxhg2w', 0, 0);
INSERT INTO deliveries VALUES ('shop', 'operator', 1, 'm-pvae1fee', 0, 0);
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
INSERT INTO requests VALUES ('m-6pzxhg2w', 'blog', 'shop', 'open', 1799515416912, NULL, NULL);
CREATE INDEX requests_open ON requests (project, deadline) WHERE state = 'open';
CREATE INDEX requests_by_task ON requests (to_project, task) WHERE task IS NOT NULL;
CREATE TABLE notices (
    project TEXT NOT NULL,
    seq BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    PRIMARY KEY (project, seq)
);
INSERT INTO notices VALUES ('shop', 55, 1798939416186);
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
INSERT INTO petitions VALUES ('shop', 'question', 1, 56, '09d51fbb0296d61c', 'open', NULL, NULL, NULL);
INSERT INTO petitions VALUES ('shop', 'question', 2, 57, '09d51fbb0296d61c', 'answered', 'm-zz9s72qc', NULL, NULL);
INSERT INTO petitions VALUES ('shop', 'effect', 1, 60, '09d51fbb0296d61c', 'approved', 'm-vkfda5tt', NULL, 1798914216231);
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
INSERT INTO runs VALUES ('shop', 1, 1, 'shop', '/tmp/treadle-release/test_fill_postgresql_0/shop/.git', 'operator', '{"task":1,"title":"Count to one","body":"","context":"","lane":{"command":["sh","-c",". /tmp/treadle-release/test_fill_postgresql_0/scripts/library; cat > \"$SHOP/$TREADLE_RUN.$TREADLE_ROUND.$TREADLE_ROLE\"; . \"$SHOP/$TREADLE_TASK\""],"name":"script"},"reviewers":[{"command":["sh","-c",". /tmp/treadle-release/test_fill_postgresql_0/scripts/library; cat > \"$SHOP/$TREADLE_RUN.$TREADLE_ROUND.$TREADLE_ROLE\"; . \"$SHOP/review\""],"name":"judge"}],"bench":{"checks":{"test":"! git grep --line-number BROKEN -- ''*.txt''"},"setup":null,"copy":[],"env":[],"deadline":3600000,"sandbox":"auto","sandbox_read":[],"sandbox_write":["/tmp/treadle-release/test_fill_postgresql_0/scripts"]},"target":"main","deliver":"local","merge":"auto","rounds":1,"review_bytes":200000,"jobs":4,"attempts":2,"base":"b32c11d4a56011d57bec5ff346f2d0e0c4c696b4","head":"b32c11d4a56011d57bec5ff346f2d0e0c4c696b4","tree":"b39766e1b9638fbe23f2b6bd78f33ad52c85caba","branch":null,"pr":null,"touches":[],"exclusive":false,"read_only":false,"gates_only":false,"needs_plan":false,"shared":false,"ci_grace":60000,"criteria":"","rev":1,"hand_in":null,"hand_in_ref":null}', '4078ff830e700deddb1976f872ed5f9580e722fbcb3f8874406408b0cb7de590', 1798910611175, 1798910612945, 1798910611190, 1798910612927, '4791671b9c304be6', 'merged', NULL, 'It is in main as b2a7610969.', NULL, 3, NULL, 23955, 'treadle/R-0001-count-to-one', 'b32c11d4a56011d57bec5ff346f2d0e0c4c696b4', 'b1b4db2850fc356d6e0e9195b12c81adc6983a79', NULL, 'b39766e1b9638fbe23f2b6bd78f33ad52c85caba', 1, 1, NULL, 1798910612781, 0, 'b2a761096903b6ab93cebf907b1d890043aa9b35', 'b2a761096903b6ab93cebf907b1d890043aa9b35', NULL, 'home:e21f6bd5', 'e21f6bd5', NULL, 0);
INSERT INTO runs VALUES ('shop', 2, 2, 'shop', '/tmp/treadle-release/test_fill_postgresql_0/shop/.git', 'operator', '{"task":2,"title":"Count to two","body":"","context":"","lane":{"command":["sh","-c",". /tmp/treadle-release/test_fill_postgresql_0/scripts/library; cat > \"$SHOP/$TREADLE_RUN.$TREADLE_ROUND.$TREADLE_ROLE\"; . \"$SHOP/spent\""],"name":"spent"},"reviewers":[{"command":["sh","-c",". /tmp/treadle-release/test_fill_postgresql_0/scripts/library; cat > \"$SHOP/$TREADLE_RUN.$TREADLE_ROUND.$TREADLE_ROLE\"; . \"$SHOP/review\""],"name":"judge"}],"bench":{"checks":{"test":"! git grep --line-number BROKEN -- ''*.txt''"},"setup":null,"copy":[],"env":[],"deadline":3600000,"sandbox":"auto","sandbox_read":[],"sandbox_write":["/tmp/treadle-release/test_fill_postgresql_0/scripts"]},"target":"main","deliver":"local","merge":"auto","rounds":1,"review_bytes":200000,"jobs":4,"attempts":2,"base":"b2a761096903b6ab93cebf907b1d890043aa9b35","head":"b2a761096903b6ab93cebf907b1d890043aa9b35","tree":"babf99f2c02afb58bcb182578d4c04b9c9c777a2","branch":null,"pr":null,"touches":[],"exclusive":false,"read_only":false,"gates_only":false,"needs_plan":false,"shared":false,"ci_grace":60000,"criteria":"","rev":1,"hand_in":null,"hand_in_ref":null}', '53b360282f13e5f5f35ed460b4e2566cf08a935b998a467c11964106d23c7943', 1798910613244, 1798910613714, 1798910613252, 1798910613691, '9966be7617405291', 'failed', 'agent_error', 'spent is out of quota, and now paused.', NULL, 3, NULL, 28475, 'treadle/R-0002-count-to-two', 'b2a761096903b6ab93cebf907b1d890043aa9b35', 'b2a761096903b6ab93cebf907b1d890043aa9b35', NULL, 'babf99f2c02afb58bcb182578d4c04b9c9c777a2', 1, 1, NULL, NULL, 0, NULL, NULL, NULL, 'home:e21f6bd5', 'e21f6bd5', NULL, 0);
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
INSERT INTO verdicts VALUES ('shop', 'b1b4db2850fc356d6e0e9195b12c81adc6983a79', '60eb153ac0b49a4b0ef0f32090609aeb', 11);
INSERT INTO verdicts VALUES ('shop', 'b1b4db2850fc356d6e0e9195b12c81adc6983a79', '1b31df4b6936d50c7f96c056c1426737', 12);
INSERT INTO verdicts VALUES ('shop', 'b1b4db2850fc356d6e0e9195b12c81adc6983a79', 'bb53b392ce9dd5e1176d1768139dcea0', 13);
INSERT INTO verdicts VALUES ('shop', 'babf99f2c02afb58bcb182578d4c04b9c9c777a2', 'bb53b392ce9dd5e1176d1768139dcea0', 13);
INSERT INTO verdicts VALUES ('shop', 'b1b4db2850fc356d6e0e9195b12c81adc6983a79', 'b0fcb53ae47f9cddef3cc8541a061dd6', 14);
INSERT INTO verdicts VALUES ('shop', 'b1b4db2850fc356d6e0e9195b12c81adc6983a79', '94df3fa5d379aa849875ce099f43ef7a', 16);
INSERT INTO verdicts VALUES ('shop', 'babf99f2c02afb58bcb182578d4c04b9c9c777a2', '94df3fa5d379aa849875ce099f43ef7a', 16);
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
INSERT INTO launches VALUES ('shop', 1, 1, 1798910611916, 'script', 'write', NULL, NULL, NULL, NULL, 31);
INSERT INTO launches VALUES ('shop', 1, 2, 1798910612580, 'judge', 'review', NULL, NULL, NULL, NULL, 50);
INSERT INTO launches VALUES ('shop', 2, 1, 1798910613612, 'spent', 'write', NULL, NULL, NULL, NULL, 30);
CREATE TABLE paused_lanes (
    project TEXT NOT NULL,
    lane TEXT NOT NULL,
    resumes_at BIGINT NOT NULL,
    PRIMARY KEY (project, lane)
);
INSERT INTO paused_lanes VALUES ('shop', 'spent', 1798912413649);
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
INSERT INTO run_logs VALUES ('shop', 1, '[17:23:31] round 1 of 1: script is working
[17:23:32] committed b1b4db2850: 1 file changed
[17:23:32] checking test
$ ! git grep --line-number BROKEN -- ''*.txt''
[17:23:32] judge is reviewing
{"verdict": "pass", "findings": []}
[17:23:32] merged: It is in main as b2a7610969.
', 275, 275);
INSERT INTO run_logs VALUES ('shop', 2, '[17:23:33] round 1 of 1: spent is working
[17:23:33] failed (agent_error): spent is out of quota, and now paused.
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
INSERT INTO run_diffs VALUES ('shop', 1, 'b32c11d4a56011d57bec5ff346f2d0e0c4c696b4', 'b1b4db2850fc356d6e0e9195b12c81adc6983a79', '["one.txt"]', ' one.txt | 1 +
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
INSERT INTO tokens VALUES ('29a3f1fe15de7d5de76fece93dfe03f043a60dbc6721008169925f195d170434', 'ana', 'ana', 'agent', '["blog"]', 1798910616580, NULL, NULL, 7776000000, 1798910616639);
INSERT INTO tokens VALUES ('c6c5c59c2c2c221aebc9dfc9e056368abc3c3dc71c2a12cac83c867a8bf31973', 'metrics', 'metrics', 'agent', '["blog"]', 1798910616772, 1798910616792, NULL, 7776000000, NULL);
INSERT INTO tokens VALUES ('ae8847fc23334da6800b33c7c4eb254060e6e08a603b2cec8da3d3343af7b2ea', 'contractor', 'contractor', 'agent', '["blog"]', 1798910616805, NULL, 2113406616803, NULL, 1798910616805);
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
INSERT INTO memory_files VALUES ('blog', 'ana-note-posts-have-500-words-3ed6.md', 1798910616884, 200, '---
id: "681685b4"
agent: "ana"
platform: "cli"
timestamp: "2027-01-02T17:23:36Z"
type: "note"
tier: "hot"
summary: "Posts have 500 words"
project_id: "blog"
session_id: "sess-bf77245e"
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
INSERT INTO hand_ins VALUES ('shop', 50, 11, '5762f964f38d687c', 1798910616117, 'eaa23cc1113d9dbfc453488dbeccd6f7aa2ce0b3', NULL, 'eaa23cc1113d');
CREATE TABLE backup_files (area TEXT, name BLOB, modified INTEGER, content BLOB);
INSERT INTO backup_files VALUES ('settings', X'636F6E6669672E746F6D6C', 1798910609622151777, X'5B636C61696D735D0A6D696E75746573203D2034350A');
INSERT INTO backup_files VALUES ('memory', X'6275696C6465722D7461736B2D636865636B2D7468652D63656E74732D623235652E6D64', 1798910616304892667, X'2D2D2D0A69643A20223536623062376630220A6167656E743A20226275696C646572220A706C6174666F726D3A2022636C69220A74696D657374616D703A2022323032372D30312D30325431373A32333A33365A220A747970653A20227461736B220A746965723A2022686F74220A73756D6D6172793A2022436865636B207468652063656E7473220A70726F6A6563745F69643A202273686F70220A73657373696F6E5F69643A2022736573732D3538383262353961220A7374617475733A20226F70656E220A61737369676E65645F746F3A2022616E61220A2D2D2D0A0A4279204D6F6E6461792E0A');
INSERT INTO backup_files VALUES ('memory', X'6F70657261746F722D6465636973696F6E2D636172742D746F74616C732D6172652D696E74656765722D63656E74732D386338362E6D64', 1798910616245907432, X'2D2D2D0A69643A20223830343438306564220A6167656E743A20226F70657261746F72220A706C6174666F726D3A2022636C69220A74696D657374616D703A2022323032372D30312D30325431373A32333A33365A220A747970653A20226465636973696F6E220A746965723A2022686F74220A73756D6D6172793A20224361727420746F74616C732061726520696E74656765722063656E7473220A70726F6A6563745F69643A202273686F70220A73657373696F6E5F69643A2022736573732D6434323337363335220A746167733A205B22706179225D0A2D2D2D0A0A466C6F6174732064726966742E0A');
INSERT INTO backup_files VALUES ('memory', X'6F70657261746F722D6465636973696F6E2D636172742D746F74616C732D6172652D696E74656765722D63656E74732D653031612E6D64', 1798910616295901908, X'2D2D2D0A69643A20223836303064323130220A6167656E743A20226F70657261746F72220A706C6174666F726D3A2022636C69220A74696D657374616D703A2022323032372D30312D30325431373A32333A33365A220A747970653A20226465636973696F6E220A746965723A2022686F74220A73756D6D6172793A20224361727420746F74616C732061726520696E74656765722063656E7473220A70726F6A6563745F69643A202273686F70220A73657373696F6E5F69643A2022736573732D3031663735633638220A746167733A205B22706179225D0A726576697365733A20226F70657261746F723A3830343438306564220A2D2D2D0A0A466C6F6174732064726966742C20696E205A6FC3AB277320636166C3A920746F6F2E0A');
INSERT INTO backup_files VALUES ('logs', X'73686F702D3536663763632F522D303030312F6C6F67', 1798910612945673196, X'5B31373A32333A33315D20726F756E642031206F6620313A2073637269707420697320776F726B696E670A5B31373A32333A33325D20636F6D6D697474656420623162346462323835303A20312066696C65206368616E6765640A5B31373A32333A33325D20636865636B696E6720746573740A242021206769742067726570202D2D6C696E652D6E756D6265722042524F4B454E202D2D20272A2E747874270A5B31373A32333A33325D206A7564676520697320726576696577696E670A7B2276657264696374223A202270617373222C202266696E64696E6773223A205B5D7D0A5B31373A32333A33325D206D65726765643A20497420697320696E206D61696E20617320623261373631303936392E0A');
INSERT INTO backup_files VALUES ('logs', X'73686F702D3536663763632F522D303030322F6C6F67', 1798910613714019220, X'5B31373A32333A33335D20726F756E642031206F6620313A207370656E7420697320776F726B696E670A5B31373A32333A33335D206661696C656420286167656E745F6572726F72293A207370656E74206973206F7574206F662071756F74612C20616E64206E6F77207061757365642E0A');
COMMIT;
