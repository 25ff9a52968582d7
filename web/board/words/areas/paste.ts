// The words of the preview of a pasted list.
import { count, digits } from "../counting";

export const en = {
  paste: {
    repeat: "Already added",
    waitsFor: (n: number) => `Waits for ${n}`,
    untickRepeats: (n: number) => `Untick ${count(n, "repeat")}`,
    remarks: "Skipped lines and other remarks",
  },
};

export const zh: typeof en = {
  paste: {
    repeat: "已添加过",
    waitsFor: (n) => `等待 ${n} 项`,
    untickRepeats: (n) => `取消勾选 ${digits(n)} 个重复项`,
    remarks: "跳过的行及其他说明",
  },
};
