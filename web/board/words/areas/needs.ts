export const en = {
  allow: "Allow once",
  reject: "Reject",
  answer: "Answer",
  ownAnswer: "Or write your own answer",
  yourAnswer: "Your answer",
  fromSubagent: "asked by a subagent",
};

export const zh: typeof en = {
  allow: "允许一次",
  reject: "拒绝",
  answer: "回答",
  ownAnswer: "或写下你的回答",
  yourAnswer: "你的回答",
  fromSubagent: "来自子智能体",
};
