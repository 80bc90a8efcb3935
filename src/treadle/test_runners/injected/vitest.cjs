// Records Vitest's tasks when it exits. `--reporter` would replace the project's own reporters.
'use strict'
const fs = require('fs')
const Module = require('module')
const path = require('path')
const { pathToFileURL } = require('url')

function record(write, file, parent, suites, hookFailed) {
  const hasFailed = hookFailed || Boolean(parent.result && (parent.result.errors || []).length)
  for (const task of parent.tasks) {
    const state = task.result ? task.result.state : task.mode
    let outcome = { pass: task.fails ? 'skipped' : 'passed', fail: 'failed', skip: 'skipped' }[state]
    if (hasFailed) outcome = 'failed'
    if (task.mode === 'todo') outcome = 'skipped'
    if (task.tasks && task.tasks.length) record(write, file, task, [...suites, task.name], hasFailed)
    else if (outcome) write({ file, suites, name: task.name, outcome })
  }
}

function attach({ attempt, only, keepGoing, isWanted, begin }, vitest) {
  const canSelect = !vitest.config.shard // fewer files would be dealt out differently
  const write = begin('vitest', canSelect)
  process.prependListener('exit', () =>
    attempt(() => {
      for (const file of vitest.state.getFiles()) {
        if (file.tasks.length) record(write, file.filepath, file, [], false)
        else if (file.result && file.result.state === 'fail') write({ file: file.filepath, outcome: 'broken' })
      }
    }),
  )
  if (keepGoing) for (const each of [vitest, ...vitest.projects]) each.config.bail = 0
  if (only && canSelect) {
    vitest.config.passWithNoTests = true
    for (const project of vitest.projects) {
      const glob = project.globTestFiles.bind(project)
      project.globTestFiles = async (...parameters) => {
        const found = await glob(...parameters)
        if (Array.isArray(found)) return found.filter(isWanted) // Vitest 1
        const { testFiles, typecheckTestFiles = [] } = found
        return { ...found, testFiles: testFiles.filter(isWanted), typecheckTestFiles: typecheckTestFiles.filter(isWanted) }
      }
    }
  }
  if ((keepGoing || only) && vitest.coverageProvider) vitest.coverageProvider.options.thresholds = undefined
}

async function intercept(context) {
  const dist = path.join(context.script, '../dist')
  const load = (name) => import(pathToFileURL(path.join(dist, name)).href)
  let isAttached = false
  const spy = (prototype, method, findVitest) => {
    const original = prototype[method]
    prototype[method] = function (...parameters) {
      const vitest = !isAttached && findVitest(...parameters)
      if (vitest) {
        isAttached = true
        context.attempt(() => attach(context, vitest))
      }
      return original && original.apply(this, parameters)
    }
  }
  if (parseInt(require(path.join(dist, '../package.json')).version) >= 3) {
    const chunk = fs.readdirSync(path.join(dist, 'chunks')).find((name) => name.startsWith('cli-api.'))
    const Vitest = Object.values(await load(`chunks/${chunk}`)).find((each) => each && each.name === 'Vitest')
    spy(Vitest.prototype, 'report', (event, vitest) => event === 'onInit' && vitest)
  } else {
    // These do not export the class, but pass its instance to their reporters.
    for (const each of Object.values((await load('reporters.js')).ReportersMap)) {
      spy(each.prototype, 'onInit', (vitest) => vitest)
    }
  }
}

module.exports = (context) => {
  const { runMain } = Module
  Module.runMain = (...parameters) => {
    Module.runMain = runMain
    intercept(context)
      .catch(() => {})
      .then(() => runMain(...parameters))
  }
}
