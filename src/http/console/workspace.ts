import { resolve } from "node:path";
import { type App, type AppOptions, InquestError, openApp } from "../../app.ts";

/** The app that the console shows, which is opened anew when the config changes. */
export interface Workspace {
  readonly options: AppOptions;
  /** As the console's user sees it. While the config is broken, it has none of its settings. */
  app(): App;
  /** The same, but it throws while the config is broken: telemetry is never read without the config's mask. */
  soundApp(): App;
  /** Why the config does not load. */
  problem(): string | undefined;
  reload(): Promise<void>;
  close(): Promise<void>;
}

function appOrBlank(options: AppOptions): { whole: App; mistake?: InquestError } {
  try {
    return { whole: openApp(options) };
  } catch (mistake) {
    if (!(mistake instanceof InquestError)) throw mistake;
    const draft = { path: resolve("blank.toml"), text: "", isTrusted: false };
    const env = { INQUEST_HOME: options.env.INQUEST_HOME };
    // What no config could mend, such as a wrong command line, is thrown again here.
    return { whole: openApp({ ...options, env, file: draft.path, draft }), mistake };
  }
}

export function openWorkspace(options: AppOptions): Workspace {
  function open() {
    const { whole, mistake } = appOrBlank(options);
    // Not a caller at a terminal: a page may not read agents' transcripts unless a setting allows it.
    return { whole, mistake, view: whole.as({ name: "console", role: whole.config.role ?? "all" }) };
  }
  const close = ({ whole, view }: ReturnType<typeof open>) => view.close().then(whole.close);
  let current = open();
  return {
    options,
    app: () => current.view,
    soundApp() {
      if (current.mistake) throw current.mistake;
      return current.view;
    },
    problem: () => current.mistake && current.view.mask.text(current.mistake.message),
    async reload() {
      const old = current;
      current = open();
      await close(old);
    },
    close: () => close(current),
  };
}
