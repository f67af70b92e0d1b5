import MiniSearch from "minisearch";
import { stemmer } from "stemmer";
import type { Menu, Question } from "./questions.ts";
import { share } from "./verdict.ts";

/** The accuracy of a plain keyword search (BM25) over the names and descriptions that a model is shown. */
export function keywordAccuracy(questions: readonly Question[], { tools }: Menu): number {
  const index = new MiniSearch({
    idField: "name",
    fields: ["name", "description"],
    processTerm: (term) => stemmer(term),
  });
  index.addAll(tools);
  const right = questions.filter(({ prompt, accepted }) => accepted.includes(index.search(prompt)[0]?.id));
  return share(right.length / questions.length);
}
