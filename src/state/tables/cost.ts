export const COST_TABLES = `
  CREATE TABLE business_records (
    kind TEXT NOT NULL,
    source_system TEXT NOT NULL,
    record_id TEXT NOT NULL,
    updated_at INTEGER NOT NULL,
    imported_at INTEGER NOT NULL,
    record TEXT NOT NULL,
    PRIMARY KEY (kind, source_system, record_id)
  );
  CREATE TABLE recommendation_decisions (
    sequence INTEGER PRIMARY KEY AUTOINCREMENT,
    recommendation_id TEXT NOT NULL,
    decision TEXT NOT NULL,
    owner_hash TEXT NOT NULL,
    rationale_hash TEXT NOT NULL,
    decided_at INTEGER NOT NULL
  );
  CREATE TRIGGER decisions_never_change BEFORE UPDATE ON recommendation_decisions
    BEGIN SELECT RAISE(ABORT, 'decisions are append-only'); END;
  CREATE TRIGGER decisions_stay BEFORE DELETE ON recommendation_decisions
    BEGIN SELECT RAISE(ABORT, 'decisions are append-only'); END;
`;
