// What the first load needs of schedules, notifications and the report. Their pages bring the rest.
import { count, digits } from "../counting";

export const en = {
  schedules: "Schedules",
  fromSchedule: "Recurring",
  skippedFor: (n: number) => `Its schedule has skipped ${count(n, "time")} waiting for it`,
  report: "Report",
  notifyTitle: "Phone and chat notifications",
  pricesAndBudget: "Prices and budget",
  fileCount: (n: number) => count(n, "file"),
  changedNothing: "Changed nothing",
  sizeUnknown: "Changes unknown",
  checkResult: { passed: "Check passed", failed: "Check failed" },
};

export const zh: typeof en = {
  schedules: "定时任务",
  fromSchedule: "定时",
  skippedFor: (n) => `定时任务因等它已跳过 ${digits(n)} 次`,
  report: "报告",
  notifyTitle: "手机与群聊通知",
  pricesAndBudget: "价格与预算",
  fileCount: (n) => `${digits(n)} 个文件`,
  changedNothing: "没有任何改动",
  sizeUnknown: "改动未知",
  checkResult: { passed: "检查通过", failed: "检查未通过" },
};
