import { Icon } from "../ui/Icon";
import { address } from "../wire/http";
import type { Attachment } from "../wire/types";
import "./attachments.css";

/** An image opens in a tab. The service sends any other file as a download. */
export function FileLink({ file: { id, name, imageType } }: { file: Attachment }) {
  const href = address("/v1/attachments/{id}", { id });
  return (
    <a href={href} title={name} {...(imageType ? { target: "_blank", rel: "noreferrer" } : { download: name })}>
      {imageType ? <img src={href} alt="" loading="lazy" /> : <Icon name="attach" />}
      <span>{name}</span>
    </a>
  );
}
