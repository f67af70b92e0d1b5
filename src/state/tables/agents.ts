/** Each run of `inquest agents run`, by which transcripts get their work context. */
export const AGENT_TABLES = `
CREATE TABLE agent_launches (
  id INTEGER PRIMARY KEY,
  started INTEGER NOT NULL,
  ended INTEGER,
  folder TEXT NOT NULL,
  work TEXT NOT NULL
);`;
