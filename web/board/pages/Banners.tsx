import type { ComponentChildren } from "preact";
import { act } from "../state/actions";
import { embedded } from "../state/host";
import { boardView, connection, dsh, now } from "../state/live";
import { Button } from "../ui/Button";
import { Dot } from "../ui/Icon";
import { Output } from "../ui/Output";
import type { Notice } from "../wire/types";
import { lookUp, t } from "../words";
import { duration } from "../words/format";

interface Props {
  tone: "failed" | "asking" | "pending";
  title: string;
  text: ComponentChildren;
  /** The service's or the provider's own words, which are not translated. */
  details?: readonly string[];
  children?: ComponentChildren;
}

function Banner({ tone, title, text, details = [], children }: Props) {
  const lines = details.filter(Boolean);
  return (
    <div class={`banner tone-${tone}`}>
      <Dot status={tone} />
      <div class="banner-text">
        <strong role="status">{title}</strong> {text}{" "}
        {lines.length > 0 && (
          <details>
            <summary>{t().banner.details}</summary>
            <Output text={lines.join("\n")} />
          </details>
        )}
      </div>
      {children}
    </div>
  );
}

export function ConnectionBanner() {
  const words = t().banner;
  if (connection.value === "offline") return <Banner tone="failed" title={words.offline} text={words.offlineHint} />;
  if (connection.value === "signed-out")
    return <Banner tone="failed" title={words.signedOut} text={words.signedOutHint} />;
  return null;
}

function Countdown({ until }: { until: number }) {
  return <>{until > now.value ? t().banner.retryIn(duration(until - now.value)) : t().banner.retrying}</>;
}

function ProviderBanner() {
  const hold = boardView.value?.hold;
  const words = t().banner;
  const retry = hold && <Button onPress={() => act("resume", {})}>{words.retryNow}</Button>;
  if (dsh.value?.hasKey === false || hold?.code === "MISSING_CREDENTIAL") {
    return (
      <Banner tone="asking" title={words.noKey} text={words.noKeyHint}>
        {!embedded && (
          <a class="button plain" href="dsh" target="_blank" rel="noreferrer">
            {words.openDsh}
          </a>
        )}
        {retry}
      </Banner>
    );
  }
  if (!hold) return null;
  const title = lookUp(words.providerCodes, hold.code) ?? words.provider;
  return (
    <Banner tone="asking" title={title} text={<Countdown until={hold.retryAt} />} details={[hold.message]}>
      {retry}
    </Banner>
  );
}

function NoticeBanner({ notice }: { notice: Notice }) {
  const [title = "", text] = t().notices[notice.kind];
  const tone = notice.kind === "imported" ? "pending" : "asking";
  return (
    <Banner tone={tone} title={title} text={text} details={[notice.message, ...notice.details]}>
      <Button onPress={() => act("dismissNotice", { noticeId: notice.id })}>{t().banner.dismiss}</Button>
    </Banner>
  );
}

export function Banners() {
  const board = boardView.value;
  const words = t().banner;
  return (
    <div class="banners">
      <ConnectionBanner />
      {connection.value === "online" && dsh.value?.connected === false && (
        <Banner tone="failed" title={words.dshOffline} text={words.dshOfflineHint} details={[dsh.value.error]} />
      )}
      <ProviderBanner />
      {board?.paused && (
        <Banner tone="pending" title={words.paused} text={words.pausedHint}>
          <Button onPress={() => act("resume", {})}>{words.resume}</Button>
        </Banner>
      )}
      {board?.notices.map((notice) => (
        <NoticeBanner key={notice.id} notice={notice} />
      ))}
      {board?.demo && <Banner tone="pending" title={words.demo} text={words.demoHint} />}
    </div>
  );
}
