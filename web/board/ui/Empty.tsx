export function Empty({ title, hint }: { title: string; hint: string }) {
  return (
    <div class="empty">
      <p>{title}</p>
      <p class="hint">{hint}</p>
    </div>
  );
}
