import { useEffect, useState } from "preact/hooks";
import type { Config } from "../../../src/config/schema.ts";
import { useApi } from "../../api.ts";
import { Await } from "../../kit/answer.tsx";
import { Field, Form, Switch } from "../../kit/form.tsx";
import { Card, Facts, Notice } from "../../kit/parts.tsx";
import { useChange } from "./change.ts";

type Redaction = Config["redaction"];
type Rules = { packs?: string[]; pii?: string[]; entropy?: boolean; name?: string; pattern?: string; allow?: string };

const PAUSE_MS = 200;
const SAMPLE = `login ok user=ana@example.com from 203.0.113.7
connecting to postgres://shop:made-up-pass@db.internal/orders
refund for order ORD-20419 to IBAN DE89370400440532013000`;

const SWITCHES = {
  packs: { us: "US: SSN", eu: "EU: IBAN", uk: "UK: NINO", in: "India: Aadhaar, PAN", vn: "Vietnam: phone, CCCD" },
  pii: { ipv4: "IPv4 addresses", ipv6: "IPv6 addresses" },
};

const asSent = ({ name, pattern, allow, ...switches }: Rules) => ({
  ...switches,
  allow: allow || undefined,
  pattern: pattern ? { name: name || "custom", pattern } : undefined,
});

function Preview({ rules }: { rules: Rules }) {
  const [sample, setSample] = useState(SAMPLE);
  const [asked, ask] = useState({ sample, rules: asSent(rules) });
  useEffect(() => {
    const timer = setTimeout(() => ask({ sample, rules: asSent(rules) }), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [sample, rules]);
  const preview = useApi<{ masked: string; warnings: string[] }>("mask_preview", asked);
  return (
    <div class="pair">
      <Card title="Your text">
        <textarea
          aria-label="Sample"
          rows={8}
          maxLength={20_000}
          spellcheck={false}
          value={sample}
          onInput={(event) => setSample(event.currentTarget.value)}
        />
      </Card>
      <Card title="What leaves Inquest">
        <Await of={preview}>
          {({ masked, warnings }) => (
            <>
              <pre>{masked}</pre>
              {warnings.length > 0 && <Notice tone="warn">{warnings.join(" ")}</Notice>}
            </>
          )}
        </Await>
      </Card>
    </div>
  );
}

function Trial({ saved, save }: { saved: Redaction; save(rules: object): Promise<string> }) {
  const [rules, setRules] = useState<Rules>({});
  const switches = (["packs", "pii"] as const).flatMap((key) => {
    const on: string[] = rules[key] ?? saved[key];
    const flip = (name: string) => (on.includes(name) ? on.filter((each) => each !== name) : [...on, name]);
    return Object.entries(SWITCHES[key]).map(([name, label]) => (
      <Switch
        key={name}
        label={label}
        checked={on.includes(name)}
        onChange={() => setRules({ ...rules, [key]: flip(name) })}
      />
    ));
  });
  const field = (name: "name" | "pattern" | "allow", label: string, placeholder: string) => (
    <Field
      label={label}
      name={name}
      placeholder={placeholder}
      value={rules[name] ?? ""}
      onInput={(event) => setRules({ ...rules, [name]: event.currentTarget.value })}
    />
  );
  async function submit() {
    const said = await save(asSent(rules));
    setRules({});
    return said;
  }
  const entropy = rules.entropy ?? saved.entropy;
  return (
    <>
      <Preview rules={rules} />
      <Card title="Rules" aside={<a href="/setup/settings">Change or remove saved patterns in Settings</a>}>
        <p class="muted">
          Secrets, emails and card numbers need no rule. The preview shows a change before you save it.
        </p>
        <Form submit="Save rules" onSubmit={submit}>
          <div class="actions">
            {switches}
            <Switch
              label="Random-looking words"
              checked={entropy}
              onChange={() => setRules({ ...rules, entropy: !entropy })}
            />
          </div>
          {field("pattern", "Also mask (RE2)", "ORD-\\d+")}
          {field("name", "Under the name", "custom")}
          {field("allow", "Leave readable (RE2)", ".*@example\\.com")}
        </Form>
        <Facts
          facts={{
            mode: saved.mode,
            saved_patterns: saved.patterns.map(({ name }) => name).join(", ") || "none",
            left_readable: saved.allow.join(", ") || "nothing",
          }}
        />
      </Card>
    </>
  );
}

export function Masking() {
  const saved = useApi<Redaction>("mask_rules");
  const { change } = useChange(saved);
  return (
    <Await of={saved}>{(value) => <Trial saved={value} save={(rules) => change("save_mask", { rules })} />}</Await>
  );
}
