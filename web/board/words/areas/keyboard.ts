export const en = {
  shortcuts: "Keyboard shortcuts",
  keys: {
    next: "Next todo",
    previous: "Previous todo",
    open: "Open",
    accept: "Accept, and go to the next review",
    sendBack: "Send back",
    submit: "Send what you wrote",
    edit: "Edit",
    moveUp: "Move up the queue",
    moveDown: "Move down the queue",
    add: "New todo",
    search: "Search",
    needs: "Needs you",
    board: "Board",
    help: "This list",
  },
};

export const zh: typeof en = {
  shortcuts: "键盘快捷键",
  keys: {
    next: "下一项",
    previous: "上一项",
    open: "打开",
    accept: "验收并转到下一项",
    sendBack: "打回",
    submit: "发送所写内容",
    edit: "编辑",
    moveUp: "在队列中上移",
    moveDown: "在队列中下移",
    add: "新建待办",
    search: "搜索",
    needs: "待你处理",
    board: "看板",
    help: "显示此列表",
  },
};
