// The words for directing a run: its model, attachments and steering.

export const en = {
  steering: {
    box: "Message to the running agent",
    hint: "Tell the agent something. It reads it at its next step.",
    send: "Steer",
    yours: "You steered",
    missed: "The round ended before the agent read this",
  },
  attachments: {
    add: "Attach files",
    hint: "Paste or drop a screenshot or a file",
    uploading: "Uploading…",
    interrupted: "The upload was cut off. Remove it and attach it again.",
    notFound: "A file that can’t be found",
    notAllSent: "Nothing was sent, because a file isn’t uploaded.",
    empty: (name: string) => `${name} is empty, or is a folder.`,
    tooLarge: (name: string, limit: number) => `${name} is over the limit of ${limit} MiB.`,
    tooMany: (limit: number) => `A todo can have ${limit} attachments at most.`,
  },
  models: {
    model: "Model",
    change: "Change the model",
    oldBridge: "The bridge in DSH is out of date.",
    oldBridgeHint: "Todos run, but can’t choose a model. Run “dsh-queue install” again, and restart DSH.",
    whyNot: {
      "no-bridge": "To choose a model or an effort, run “dsh-queue install” and restart DSH.",
      "old-bridge": "To choose a model or an effort, run “dsh-queue install” again and restart DSH.",
      unsupported: "This version of DSH can’t give one session its own model or effort.",
    },
  },
};

export const zh: typeof en = {
  steering: {
    box: "给运行中的智能体发消息",
    hint: "对智能体说点什么，它会在下一步读到。",
    send: "引导",
    yours: "你的引导",
    missed: "智能体还没读到，本轮就结束了",
  },
  attachments: {
    add: "添加附件",
    hint: "可粘贴或拖入截图和文件",
    uploading: "正在上传…",
    interrupted: "上传被中断，请移除后重新添加。",
    notFound: "找不到的文件",
    notAllSent: "有文件尚未上传，因此没有发送。",
    empty: (name) => `${name} 是空文件或文件夹。`,
    tooLarge: (name, limit) => `${name} 超过了 ${limit} MiB 的上限。`,
    tooMany: (limit) => `一项待办最多可有 ${limit} 个附件。`,
  },
  models: {
    model: "模型",
    change: "更换模型",
    oldBridge: "DSH 中的桥接插件已过时。",
    oldBridgeHint: "待办照常运行，但无法选择模型。请重新运行“dsh-queue install”并重启 DSH。",
    whyNot: {
      "no-bridge": "要选择模型或思考强度，请运行“dsh-queue install”并重启 DSH。",
      "old-bridge": "要选择模型或思考强度，请重新运行“dsh-queue install”并重启 DSH。",
      unsupported: "此版本的 DSH 无法为单个会话指定模型或思考强度。",
    },
  },
};
