// A reporter for Jest, which adds itself to the configuration. `--reporters` would replace the
// project's own.
'use strict'
const Module = require('module')

let write = () => {}

class Reporter {
  onTestResult(_, { testFilePath: file, testResults, testExecError }) {
    if (testExecError && !testResults.length) write({ file, outcome: 'broken' })
    for (const { ancestorTitles, title, status, failing } of testResults) {
      let outcome = status === 'failed' ? 'failed' : 'skipped'
      if (status === 'passed' && !failing) outcome = testExecError ? 'failed' : 'passed'
      write({ file, suites: ancestorTitles, name: title, outcome })
    }
  }
}

function adjust({ only, keepGoing, begin }, read) {
  const global = { ...read.globalConfig }
  if (global.listTests || global.watch || global.watchAll) return read
  let { configs } = read
  global.reporters = [...(global.reporters || [['default', {}]]), [__filename, {}]]
  if (keepGoing) global.bail = 0
  if (keepGoing || only) global.coverageThreshold = undefined
  const canSelect = !global.shard // fewer files would be dealt out differently
  if (only && canSelect) {
    const wanted = [...only].map((file) => file.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'))
    const others = `^(?!(?:${wanted.join('|')})$)`
    global.passWithNoTests = true
    configs = configs.map((each) =>
      Object.freeze({ ...each, testPathIgnorePatterns: [...each.testPathIgnorePatterns, others] }),
    )
  }
  write = begin('jest', canSelect)
  return { ...read, configs, globalConfig: Object.freeze(global) }
}

Reporter.intercept = (context) => {
  const { load } = Module.prototype
  Module.prototype.load = function (file) {
    const result = load.apply(this, arguments)
    if (/[\\/]jest-config[\\/]build[\\/]index\.js$/.test(file)) {
      Module.prototype.load = load
      const { readConfigs } = this.exports
      context.attempt(() => {
        this.exports.readConfigs = async (...parameters) => {
          const read = await readConfigs(...parameters)
          return context.attempt(() => adjust(context, read)) || read
        }
      })
    }
    return result
  }
}

module.exports = Reporter
