import { choices } from "../state/choices";
import { stored } from "../state/stored";
import { Button } from "../ui/Button";
import { t } from "../words";
import { Banner } from "./Banner";

const isDismissed = stored("old-bridge-dismissed", false);

/** An upgrade of the service leaves the old copy of the bridge in DSH's profile. */
export function BridgeBanner() {
  if (choices.value.modelSupport !== "old-bridge" || isDismissed.value) return null;
  return (
    <Banner tone="pending" title={t().models.oldBridge} text={t().models.oldBridgeHint}>
      <Button onPress={() => (isDismissed.value = true)}>{t().banner.dismiss}</Button>
    </Banner>
  );
}
