# In DeepSeek's 0.2.1rc2 wheel, the directory picker package can be found only from its "-browse" sibling. The
# workspace controller imports it directly and fails, which takes DSH's web page and every workspace/* call with it.
#
# DSH evaluates a row's `disabled` before importing the row, so this is the last moment to teach Node the detour.
- id: workspace-controller
  disabled: !!js |-
    (() => {
      const picker = '@deepseek-ai/dsh-host-directory-picker'
      const resolve = (specifier, context, nextResolve) => {
        try {
          return nextResolve(specifier, context)
        } catch (error) {
          if (specifier !== picker) throw error
          const sibling = nextResolve(`${picker}-browse`, context)
          return nextResolve(picker, { ...context, parentURL: sibling.url })
        }
      }
      globalThis.dshQueueWheelRepair ??= process.getBuiltinModule('node:module').registerHooks({ resolve })
      return false
    })()
