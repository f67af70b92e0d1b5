import type { JSX } from "preact";
import { useAddress } from "./address.ts";
import { useSession } from "./session.ts";

const SPANS = ["15m", "1h", "6h", "24h", "7d"];

/** The pickers for the instance and the window. `onRefresh` asks everything on the page again. */
export function ScopeBar({ hasWindow, onRefresh }: { hasWindow: boolean; onRefresh(): void }) {
  const { scope, change } = useAddress();
  const { instances } = useSession();
  function apply(event: JSX.TargetedSubmitEvent<HTMLFormElement>) {
    event.preventDefault();
    change({ ...(Object.fromEntries(new FormData(event.currentTarget)) as object), offset: undefined });
    onRefresh();
  }
  return (
    <form class="scope" onSubmit={apply}>
      {(instances.length > 1 || scope.instance) && (
        <select
          aria-label="Instance"
          value={scope.instance ?? ""}
          onChange={(event) => change({ instance: event.currentTarget.value, offset: undefined })}
        >
          <option value="">Default instance</option>
          {[...new Set(instances.concat(scope.instance ?? []))].map((name) => (
            <option key={name}>{name}</option>
          ))}
        </select>
      )}
      {hasWindow && (
        <>
          <div class="segments">
            {[undefined, ...SPANS].map((since) => (
              <button
                key={since ?? ""}
                type="button"
                aria-pressed={scope.since === since && !scope.until}
                onClick={() => change({ since, until: undefined, offset: undefined })}
              >
                {since ?? "Auto"}
              </button>
            ))}
          </div>
          <input
            key={`from ${scope.since}`}
            name="since"
            aria-label="From"
            placeholder="From"
            defaultValue={scope.since}
          />
          <input
            key={`to ${scope.until}`}
            name="until"
            aria-label="To"
            placeholder="To now"
            defaultValue={scope.until}
          />
        </>
      )}
      <button type="submit">Refresh</button>
    </form>
  );
}
