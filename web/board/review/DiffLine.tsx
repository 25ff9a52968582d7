import { useState } from "preact/hooks";
import { type Comment, type Feedback, placeText, quoteOf } from "../state/feedback";
import type { Draft } from "../state/stored";
import { Button, IconButton } from "../ui/Button";
import { focusField } from "../ui/caret";
import { TextArea } from "../ui/fields";
import { isComposing } from "../ui/keys";
import { t } from "../words";
import type { LineRow } from "./diffRows";

/** One line of a minified file can be megabytes. */
const SHOWN_CHARACTERS = 2_000;

const LOOKS: Record<string, string> = { "+": "added", "-": "removed" };

interface Props {
  row: LineRow;
  /** Absent when the todo is not in review. */
  draft?: Draft<Feedback>;
}

const fieldName = (draft: Draft<Feedback>, row: LineRow) => `${draft.name}:${row.key}`;

function CommentBox({ row, draft, comment }: Required<Props> & { comment: Comment }) {
  const write = (text: string) => draft.set({ comments: { ...draft.value.comments, [row.key]: { ...comment, text } } });

  function remove() {
    const { [row.key]: _, ...comments } = draft.value.comments;
    draft.set({ comments });
  }

  function leave(form: HTMLFormElement) {
    form.parentElement?.querySelector<HTMLElement>(".line-numbers")?.focus();
    if (!comment.text.trim()) remove();
  }

  const label = t().commentOn(placeText(comment));
  return (
    <form
      class="comment"
      onSubmit={(event) => {
        event.preventDefault();
        leave(event.currentTarget);
      }}
      onKeyDown={(event) => {
        if (event.key !== "Escape" || isComposing(event)) return;
        event.preventDefault();
        leave(event.currentTarget);
      }}
    >
      <TextArea
        name={fieldName(draft, row)}
        value={comment.text}
        onChange={write}
        aria-label={label}
        placeholder={label}
      />
      <IconButton icon="close" label={t().removeComment} onPress={remove} />
    </form>
  );
}

export function DiffLine({ row, draft }: Props) {
  const [whole, setWhole] = useState(false);
  const hidden = whole ? 0 : Math.max(0, row.code.length - SHOWN_CHARACTERS);
  const comment = draft?.value.comments[row.key];

  function startComment(event: MouseEvent) {
    const selectingText = event.detail > 0 && !getSelection()?.isCollapsed;
    if (!draft || selectingText) return;
    const blank = { ...row.place, quote: quoteOf(row.code), text: "" };
    // Boxes that were opened and left empty go, so that they do not pile up.
    const kept = Object.entries(draft.value.comments).filter(([, { text }]) => text.trim());
    draft.set({ comments: { [row.key]: blank, ...Object.fromEntries(kept) } });
    focusField(fieldName(draft, row));
  }

  const numbers = (
    <>
      <span class="old">{row.oldNumber}</span>
      <span class="new">{row.newNumber}</span>
    </>
  );
  return (
    <div class="in-file">
      {/* biome-ignore lint/a11y: the button inside takes the keyboard, and its clicks arrive here */}
      <div class={`line ${LOOKS[row.sign] ?? ""}`} onClick={startComment}>
        {draft ? (
          <button type="button" class="line-numbers" tabIndex={row.first ? 0 : -1}>
            {numbers}
            <span class="visually-hidden">{t().commentOn(placeText(row.place))}</span>
          </button>
        ) : (
          <span class="line-numbers">{numbers}</span>
        )}
        <span class="line-sign">{row.sign}</span>
        <code>{hidden ? row.code.slice(0, SHOWN_CHARACTERS) : row.code}</code>
      </div>
      {hidden > 0 && (
        <Button look="quiet" onPress={() => setWhole(true)}>
          {t().lineCut(hidden)}
        </Button>
      )}
      {draft && comment && <CommentBox row={row} draft={draft} comment={comment} />}
    </div>
  );
}
