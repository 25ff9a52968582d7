// The half of the plugin that runs in DSH's page: a sidebar entry, and two frames that show the service's own pages.
// DSH loads it as one classic script, so it can import nothing.

/** @import { FrameMessage, Health, Page, SessionList, Slot, SlotProps, Unopened } from "./types.js" */

window.__ModuleLoader__.load({
  id: "dsh-queue-bridge",
  factory(require) {
    const React = require("react");
    const { createElement: h, Fragment, useEffect, useLayoutEffect, useRef, useState, useSyncExternalStore } = React;

    const PANEL = "todo-queue";
    // Relative, since DSH may be served under a sub-path.
    const PAGES = "dsh-todo-queue/";
    const HEALTH = "dsh-queue-bridge/health";
    const HEALTH_EVERY_MS = 1500;
    /** A session that turns up later than this no longer takes the user away from what they are doing. */
    const LISTING_MS = 30_000;
    /** After this long the user is told that the session has not turned up. */
    const MISSING_AFTER_MS = 3000;
    /** Below this width DSH's sidebar is a drawer over the main area. */
    const DRAWER_WIDTH = 1024;
    /** With less room than this the session has been pushed aside, as it is by the open drawer on a phone. */
    const NARROWEST_OVERLAY = 220;
    /** Holds the composer, or the approval box or question that takes its place. */
    const COMPOSER = "[data-composer-seat]";

    const WORDS = {
      en: {
        board: "TODO board",
        review: "Review this todo",
        starting: "Starting the TODO service…",
        down: "The TODO service is not available. Trying again…",
        advice:
          "If dsh-queue was moved or upgraded, run “dsh-queue install” again. “dsh-queue doctor” checks the rest.",
        guest: "This board's todos run in another DSH:",
        archived: "That session is archived, and DSH can't show it until it is unarchived.",
        unarchive: "Unarchive and open",
        elsewhere: "That session is in the DSH that runs this board's todos.",
        openThere: "Open it there",
        missing: "This DSH doesn't list that session. It may have been deleted.",
        close: "Close",
      },
      zh: {
        board: "TODO 板",
        review: "验收这条待办",
        starting: "正在启动 TODO 服务…",
        down: "TODO 服务暂不可用，正在重试…",
        advice: "如果移动或升级过 dsh-queue，请重新运行“dsh-queue install”；其他问题可用“dsh-queue doctor”检查。",
        guest: "这块板上的待办在另一个 DSH 中运行：",
        archived: "该会话已归档，取消归档后 DSH 才能显示。",
        unarchive: "取消归档并打开",
        elsewhere: "该会话位于运行这块板的另一个 DSH 中。",
        openThere: "到那里打开",
        missing: "这个 DSH 中没有该会话，它可能已被删除。",
        close: "关闭",
      },
    };

    // The last rule keeps the line breaks of a plan in DSH's approval box, which would run it all together.
    const STYLES = `
      .dshq-panel { display: flex; flex-direction: column; width: 100%; height: 100%; min-height: 0 }
      .dshq-panel iframe { flex: 1; width: 100%; min-height: 0; border: 0 }
      .dshq-health { padding: 10px 16px; font-size: 14px; line-height: 1.5; overflow-wrap: anywhere;
        color: var(--dsw-alias-label-primary); background: var(--dsw-alias-state-warn-tertiary) }
      .dshq-health:only-child { box-sizing: border-box; max-width: min(680px, 100%); margin: auto; background: none }
      .dshq-health p { margin: 0 }
      .dshq-health pre { max-height: 30vh; margin: 8px 0; overflow: auto; white-space: pre-wrap; font-size: 12px }
      .dshq-overlay { position: fixed; z-index: 1; width: 360px; border: 0; border-radius: 12px;
        box-shadow: 0 8px 28px #0003; pointer-events: auto }
      [data-rightbar-fullscreen] .dshq-overlay, body:has([data-trigger-menu]) .dshq-overlay { visibility: hidden }
      .dshq-unopened { position: fixed; inset: 16px 16px auto; z-index: 1000; display: flex; flex-wrap: wrap;
        gap: 6px 16px; width: fit-content; margin: auto; padding: 10px 16px; border-radius: 10px; font-size: 14px;
        color: CanvasText; background: Canvas; box-shadow: 0 0 0 1px #8886, 0 8px 28px #0003; pointer-events: auto }
      .dshq-unopened :is(a, button) { padding: 0; border: 0; font: inherit; color: inherit; background: none;
        text-decoration: underline; cursor: pointer }
      .dshq-icon { position: relative; display: inline-flex }
      .dshq-count { position: absolute; top: -7px; left: 8px; box-sizing: border-box; min-width: 15px; padding: 0 4px;
        border-radius: 8px; font-size: 10px; font-weight: 600; line-height: 15px; color: #fff; background: #c2410c }
      [data-approval-scroll] > :first-child { white-space: pre-wrap; overflow-wrap: anywhere }`;

    /**
     * A value that several slots share; DSH renders each in a tree of its own.
     * @template Value
     * @param {Value} value
     */
    function shared(value) {
      /** @type {Set<() => void>} */
      const listeners = new Set();
      /** @param {() => void} changed */
      const subscribe = (changed) => {
        listeners.add(changed);
        return () => void listeners.delete(changed);
      };
      return {
        use: () => useSyncExternalStore(subscribe, () => value),
        /** @param {Value} next */
        set(next) {
          value = next;
          for (const changed of listeners) changed();
        },
      };
    }

    /** Asked of DSH rather than of the service, which cannot say why it is down, and only while the panel is open. */
    function useHealth() {
      const [health, setHealth] = useState(/** @type {Health | undefined} */ (undefined));
      useEffect(() => {
        const look = async () => {
          const answer = await fetch(HEALTH);
          if (answer.ok) setHealth(await answer.json());
        };
        // When DSH itself is unreachable, it says so.
        const lookQuietly = () => document.hidden || look().catch(() => {});
        const timer = setInterval(lookQuietly, HEALTH_EVERY_MS);
        lookQuietly();
        return () => clearInterval(timer);
      }, []);
      return health;
    }

    /**
     * Where the overlay fits: just above the composer, however tall that grows, and below the session's header.
     * @param {boolean} showing
     */
    function usePlaceAboveComposer(showing) {
      const [place, setPlace] = useState({ right: 0, bottom: 0, maxWidth: innerWidth, maxHeight: 0 });
      useLayoutEffect(() => {
        if (!showing) return;
        /** @type {Element | null} */
        let composer = null;
        const measure = () => {
          const seat = composer?.getBoundingClientRect() ?? new DOMRect(0, innerHeight - 160, innerWidth);
          const ceiling = composer?.parentElement?.getBoundingClientRect().top ?? 0;
          const [right, bottom] = [innerWidth - seat.right + 12, innerHeight - seat.top + 8];
          setPlace({ right, bottom, maxWidth: seat.width - 24, maxHeight: Math.max(0, seat.top - ceiling - 16) });
        };
        const sizes = new ResizeObserver(measure);
        const findComposer = () => {
          const found = document.querySelector(COMPOSER);
          if (found === composer) return;
          composer = found;
          sizes.disconnect();
          for (const element of [found, found?.parentElement, document.body]) if (element) sizes.observe(element);
        };
        const changes = new MutationObserver(findComposer);
        changes.observe(document.body, { childList: true, subtree: true });
        findComposer();
        measure();
        return () => {
          changes.disconnect();
          sizes.disconnect();
        };
      }, [showing]);
      return place;
    }

    /** @param {SessionList} sessions */
    const shownSession = (sessions) => Object.values(sessions.byId).find((row) => row.retainedBy?.mainView);

    /**
     * Open sessions for the board, and for `#todo-session=ID` in the address, which DSH has no counterpart of.
     * @param {Page} ctx
     * @param {(unopened: Unopened | null) => void} report Told why a session did not open.
     */
    function sessionOpener(ctx, report) {
      let wanted = { id: "", until: 0 };
      // DSH throws on a session that its page has not listed yet.
      const openOnceListed = () => {
        const { id, until } = wanted;
        if (Date.now() > until || !Object.hasOwn(ctx.sessions.list.getSnapshot().byId, id)) return;
        wanted = { id: "", until: 0 };
        const archived = ctx.workspaces.list.getSnapshot().archivedSessionIds.includes(id);
        report(archived ? { id, why: "archived" } : null);
        if (!archived) queueMicrotask(() => ctx.uiWorkspace.openSession(id));
      };
      /** @param {string} id */
      const reportIfMissing = async (id) => {
        /** @type {Health | undefined} */
        const health = await fetch(HEALTH).then(
          (answer) => (answer.ok ? answer.json() : undefined),
          () => undefined,
        );
        if (health?.state !== "guest") await new Promise((resolve) => setTimeout(resolve, MISSING_AFTER_MS));
        if (wanted.id !== id) return;
        report(health?.state === "guest" ? { id, why: "elsewhere", dshUrl: health.detail } : { id, why: "missing" });
      };
      /** @param {string} id */
      const open = (id) => {
        wanted = { id, until: Date.now() + LISTING_MS };
        openOnceListed();
        if (wanted.id) void reportIfMissing(id);
      };
      const followAddress = () => {
        const id = new URLSearchParams(location.hash.slice(1)).get("todo-session");
        if (!id) return;
        history.replaceState(history.state, "", location.pathname + location.search);
        open(id);
      };
      ctx.effect(() => ctx.sessions.list.subscribe(openOnceListed));
      ctx.effect(() => {
        addEventListener("hashchange", followAddress);
        followAddress();
        return () => removeEventListener("hashchange", followAddress);
      });
      return open;
    }

    /** @param {Page} ctx */
    function mount(ctx) {
      const needsYou = shared(0);
      const todoToOpen = shared("");
      const unopened = shared(/** @type {Unopened | null} */ (null));
      const openSession = sessionOpener(ctx, unopened.set);

      const locale = () => (ctx.locale.getSnapshot().active.startsWith("zh") ? "zh" : "en");
      const theme = () => ctx.theme.getTheme().active.colorScheme;
      const onLocale = (/** @type {() => void} */ changed) => ctx.locale.subscribe(changed);
      const onTheme = (/** @type {() => void} */ changed) => ctx.on("theme/change", changed);
      const useWords = () => WORDS[useSyncExternalStore(onLocale, locale)];

      /**
       * Keep a framed page told of the session, theme and language, and do what it asks.
       * @param {SlotProps} slot
       */
      function useFrame({ useSessions }) {
        const ref = useRef(/** @type {HTMLIFrameElement | null} */ (null));
        const [height, setHeight] = useState(0);
        const context = {
          type: "context",
          sessionId: useSessions((sessions) => shownSession(sessions)?.id ?? ""),
          cwd: useSessions((sessions) => shownSession(sessions)?.cwd ?? ""),
          theme: useSyncExternalStore(onTheme, theme),
          locale: useSyncExternalStore(onLocale, locale),
        };
        useLayoutEffect(() => {
          const tell = () => ref.current?.contentWindow?.postMessage(context, location.origin);
          /** @param {MessageEvent<FrameMessage | null>} event */
          const hear = ({ source, origin, data }) => {
            if (source !== ref.current?.contentWindow || origin !== location.origin) return;
            if (data?.type === "ready") tell();
            if (data?.type === "height") setHeight(data.px);
            if (data?.type === "count") needsYou.set(data.count);
            if (data?.type === "open-session") openSession(data.id);
            if (data?.type === "open-board") {
              todoToOpen.set(data.todoId ?? "");
              ctx.layout.selectPanel(PANEL);
            }
          };
          tell();
          addEventListener("message", hear);
          return () => removeEventListener("message", hear);
        }, Object.values(context));
        return { ref, height };
      }

      /** @param {Health} health */
      function HealthNote({ state, detail }) {
        const words = useWords();
        if (state === "linked") return null;
        const explained = state === "down" && detail !== "";
        return h(
          "div",
          { className: "dshq-health", role: "status" },
          h("p", null, state === "guest" ? `${words.guest} ${detail}` : words[state]),
          explained && h("pre", null, detail),
          explained && h("p", null, words.advice),
        );
      }

      /** @param {SlotProps} slot */
      function Board(slot) {
        const { ref } = useFrame(slot);
        const title = useWords().board;
        const health = useHealth();
        const todoId = todoToOpen.use();
        const src = todoId ? `${PAGES}#todo=${encodeURIComponent(todoId)}` : PAGES;
        useEffect(() => {
          const drawerIsOpen = innerWidth < DRAWER_WIDTH && !document.querySelector("[data-sidebar-collapsed]");
          if (drawerIsOpen) ctx.layout.toggleSidebar();
          return () => todoToOpen.set("");
        }, []);
        // Once shown, the board stays through an outage, and so does whatever the user was typing in it.
        const loadable = ref.current !== null || health?.state === "linked" || health?.state === "guest";
        return h(
          "div",
          { className: "dshq-panel" },
          health && h(HealthNote, health),
          loadable && h("iframe", { ref, src, title }),
        );
      }

      function UnopenedNote() {
        const words = useWords();
        const session = unopened.use();
        if (!session) return null;
        const { id, why, dshUrl } = session;
        const close = () => unopened.set(null);
        const unarchive = () =>
          ctx.uiWorkspace.unarchiveSession(id).then(
            () => {
              close();
              ctx.uiWorkspace.openSession(id);
            },
            () => unopened.set({ id, why: "missing" }),
          );
        const there = { href: `${dshUrl}#todo-session=${encodeURIComponent(id)}`, target: "_blank", rel: "noreferrer" };
        return h(
          "div",
          { className: "dshq-unopened", role: "alert" },
          words[why],
          why === "archived" && h("button", { type: "button", onClick: unarchive }, words.unarchive),
          why === "elsewhere" && h("a", { ...there, onClick: close }, words.openThere),
          h("button", { type: "button", onClick: close }, words.close),
        );
      }

      /**
       * Always loaded, even when there is nothing to show, because its page also reports the sidebar's count.
       * @param {SlotProps} slot
       */
      function Overlay(slot) {
        const { ref, height } = useFrame(slot);
        const wanted = slot.usePanelInfo((info) => info.activePanelId === null) && height > 0;
        const place = usePlaceAboveComposer(wanted);
        const showing = wanted && place.maxWidth >= NARROWEST_OVERLAY;
        const style = showing ? { ...place, height } : { height, visibility: "hidden" };
        return h(
          Fragment,
          null,
          h("iframe", { ref, src: `${PAGES}overlay`, title: useWords().review, className: "dshq-overlay", style }),
          h(UnopenedNote),
          // Room to scroll the end of the reply, which is what is being reviewed, out from under the overlay.
          showing && h("style", null, `${COMPOSER} { margin-top: ${height}px }`),
        );
      }

      /** @param {SlotProps} slot */
      function Icon({ size }) {
        const count = needsYou.use();
        const pen = { fill: "none", stroke: "currentColor", strokeWidth: 1.2, strokeLinecap: "round" };
        return h(
          "span",
          { className: "dshq-icon" },
          h(
            "svg",
            { width: size, height: size, viewBox: "0 0 16 16", ...pen },
            h("rect", { x: 1.5, y: 1.5, width: 13, height: 13, rx: 3 }),
            h("path", { d: "M5 5v6M8 5v2.5M11 5v4" }),
          ),
          count > 0 && h("span", { className: "dshq-count" }, count > 99 ? "99+" : count),
        );
      }

      /**
       * @param {Slot} slot
       * @param {import("react").FunctionComponent<SlotProps>} view
       */
      const fill = (slot, view) => ctx.slots.inject(slot.name, () => ctx.slots.register(slot, view));
      fill({ name: "sidebar.panellist", id: PANEL, order: 20, label: () => WORDS[locale()].board }, Icon);
      fill({ name: "main", key: PANEL }, Board);
      fill({ name: "shell.overlay", id: PANEL }, Overlay);
      ctx.effect(() => {
        const sheet = Object.assign(document.createElement("style"), { textContent: STYLES });
        document.head.append(sheet);
        return () => sheet.remove();
      });
    }

    // A missing service or a throw in `apply` itself would replace DSH's whole page with an error.
    // One level down, the same faults lose only the board.
    return {
      apply: (ctx) =>
        void ctx.inject(["slots", "layout", "theme", "locale", "sessions", "workspaces", "uiWorkspace"], mount),
    };
  },
});
