// Loaded into every Node process of a check, by NODE_OPTIONS. It must never throw.
'use strict'
const fs = require('fs')
const path = require('path')

function attempt(action) {
  try {
    return action()
  } catch (_) {}
}

function realPath(file) {
  return attempt(() => fs.realpathSync(file)) || file
}

// Starts this process's report, and hides the preload from the programs that its tests start.
function begin(request, runner, canSelect) {
  const { appendFileSync } = fs // taken now, since a test may mock them
  const { stringify } = JSON
  const output = path.join(__dirname, `${Date.now()}-${process.pid}-${Math.random()}.jsonl`)
  const write = (record) => attempt(() => appendFileSync(output, `${stringify(record)}\n`))
  write({ runner, can_select: canSelect })
  process.env.TREADLE_OUTER_RUNNER = __dirname
  const options = (process.env.NODE_OPTIONS || '').replace(request.node_added, '')
  if (options) process.env.NODE_OPTIONS = options
  else delete process.env.NODE_OPTIONS
  return write
}

// Yarn gives its scripts a `node` of its own, which would hide the one that restores NODE_OPTIONS.
function keepWrapperFirst() {
  const { prototype } = require('child_process').ChildProcess
  const { spawn } = prototype
  const change = (pair) => pair.replace(/^PATH=/, () => `PATH=${__dirname}/bin:`)
  prototype.spawn = function (options) {
    attempt(() => (options.envPairs = options.envPairs.map(change)))
    return spawn.call(this, options)
  }
}

function start() {
  const request = JSON.parse(fs.readFileSync(path.join(__dirname, 'request.json'), 'utf8'))
  const script = process.argv[1] ? realPath(process.argv[1]) : ''
  if (process.env.TREADLE_NODE_WRAPPER) {
    if (/yarn[^\\/]*$/.test(script)) keepWrapperFirst()
    delete process.env.TREADLE_NODE_WRAPPER
  }
  if (process.env.TREADLE_OUTER_RUNNER === __dirname) return
  const only = request.only_files && new Set(request.only_files)
  const context = {
    attempt,
    script,
    only,
    keepGoing: request.keep_going,
    isWanted: (file) => !only || only.has(realPath(file)),
    begin: (runner, canSelect) => begin(request, runner, canSelect),
  }
  const isTestFile = process.env.NODE_TEST_CONTEXT || process.execArgv.includes('--test')
  if (!isTestFile && /[\\/]vitest[\\/]vitest\.mjs$/.test(script)) {
    require('./vitest.cjs')(context)
  } else if (!isTestFile && /[\\/](jest(-cli)?[\\/]bin[\\/]jest|scripts[\\/]test)\.js$/.test(script)) {
    require('./jest.cjs').intercept(context)
  }
  require('./node_test.cjs')(context)
}

attempt(() => require('worker_threads').isMainThread && start())
