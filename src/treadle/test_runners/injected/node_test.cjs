// Records the events of Node's own runner. `--test-reporter` would replace the usual output, and
// fails next to a reporter that has no destination.
'use strict'
const path = require('path')
const { Readable } = require('stream')

// Calls back with the stream of test events, once the first is sent.
function onTestsStream(callback) {
  const { push } = Readable.prototype
  Readable.prototype.push = function (chunk) {
    if (chunk && this.constructor && this.constructor.name === 'TestsStream') {
      Readable.prototype.push = push
      callback(this, chunk)
    }
    return push.apply(this, arguments)
  }
}

function listen(stream, first, write, testFile, seen) {
  const open = [] // the tests and suites that have started, by depth
  const start = ({ name, nesting, file }) => {
    open.splice(nesting, Infinity, { name, file, hasFailure: false, hasTests: false })
  }
  const end = (hasPassed) => (event) => {
    const { name, nesting, details } = event
    const [parents, own] = [open.slice(0, nesting), open[nesting] || {}]
    const isSkipped = [event.skip, event.todo].some((mark) => mark !== undefined && mark !== false)
    const outcome = isSkipped || (hasPassed && event.expectFailure) ? 'skipped' : hasPassed ? 'passed' : 'failed'
    // A suite counts only for what its tests do not show.
    const isShown = { passed: true, skipped: own.hasTests, failed: own.hasFailure }[outcome]
    if (details && details.type === 'suite' && isShown) return
    for (const each of [seen, ...parents]) {
      each.hasTests = true
      each.hasFailure = each.hasFailure || outcome === 'failed'
    }
    const file = testFile || (parents[0] || event).file || ''
    write({ file, suites: parents.map((each) => each.name), name, outcome })
  }
  stream.on('test:start', start).on('test:pass', end(true)).on('test:fail', end(false))
  if (first.type === 'test:start') start(first.data)
}

module.exports = ({ attempt, script, isWanted, begin }) => {
  const seen = { hasFailure: false, hasTests: false }
  const options = [...process.execArgv, process.env.NODE_OPTIONS].join(' ')
  if (process.env.NODE_TEST_CONTEXT) {
    // The process of one file of `node --test`.
    const write = begin('node', true)
    if (!isWanted(script)) process.exit(0)
    onTestsStream((stream, first) => attempt(() => listen(stream, first, write, script, seen)))
    process.on('exit', (status) => {
      // As in Node's own report, a file without tests is one test.
      const whole = { file: script, name: path.basename(script) }
      if (!seen.hasTests) write({ ...whole, outcome: status ? 'broken' : 'passed' })
      else if (status && !seen.hasFailure) write({ ...whole, outcome: 'failed' })
    })
  } else if (!process.execArgv.includes('--test') || /isolation[= ]none/.test(options)) {
    onTestsStream((stream, first) => attempt(() => listen(stream, first, begin('node', false), '', seen)))
  }
}
