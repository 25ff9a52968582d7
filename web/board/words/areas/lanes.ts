import { digits } from "../counting";

export const en = {
  globalQueue: "Global queue",
  globalEmpty: "One at a time, across all directories.",
  workspaces: "Workspaces",
  workspaceEmpty: "One at a time in this directory, alongside the other queues.",
  noTodos: "No todos yet",
  switchWorkspace: "Switch workspace",
  ofWorkspaces: (total: string) => `of ${total}`,
  findDirectory: "Search, or type a path",
  usePath: "Use this path",
  thisSession: "This session",
  pauseQueue: "Pause queue",
  resumeQueue: "Resume queue",
  queueSettings: "Queue settings",
  showOlder: (n: number) => `Show ${digits(n)} more`,
  releaseParked: (n: number) => `Release ${digits(n)} parked`,
};

export const zh: typeof en = {
  globalQueue: "全局队列",
  globalEmpty: "不分目录，一次只运行一项。",
  workspaces: "工作区",
  workspaceEmpty: "此目录一次只运行一项，与其他队列并行。",
  noTodos: "还没有待办",
  switchWorkspace: "切换工作区",
  ofWorkspaces: (total) => `共 ${total} 个`,
  findDirectory: "搜索，或输入路径",
  usePath: "使用此路径",
  thisSession: "当前会话",
  pauseQueue: "暂停队列",
  resumeQueue: "恢复队列",
  queueSettings: "队列设置",
  showOlder: (count) => `显示其余 ${digits(count)} 项`,
  releaseParked: (count) => `放行 ${digits(count)} 项搁置`,
};
