// Why a case got its verdict, with what a person needs to judge it.

import { bestWords } from "report/buttons.js";
import { answers, badge } from "report/card.js";
import { membershipCurve } from "report/charts/membership.js";
import { triangles } from "report/charts/triangles.js";
import { differs, ownCorrection } from "report/decisions.js";
import { h, named } from "report/dom.js";
import { explainDigit } from "report/home/source.js";
import { LABEL } from "report/kind.js";
import { casePicture, hasPicture, picture, strip, strokesPicture, typical } from "report/picture.js";
import { takeBack } from "report/review.js";
import { beside, link, listOf } from "report/route.js";
import { caseOf, classOf, digits, isDigit, pairKey, rowsWith, run, shapeOf } from "report/run.js";
import { later, live, state } from "report/state.js";
import { BLAMES, chance, plural } from "report/words.js";

const EXAMPLES = 5;
const MOST_COPIES = 10;

export function explanation(row) {
  const whole = caseOf(row);
  if (shapeOf(whole) === "square") return aboutDigit(row);
  const digit = isDigit(row) ? row : digits.doubtful[row];
  return [
    h("div.whole-case", casePicture(whole, digit), headline(whole, digits.best[whole]), decided(whole), facts(whole)),
    digit !== null && h("section.marked", h("h3", "The marked digit"), aboutDigit(digit)),
  ];
}

function aboutDigit(row) {
  const figure = (view, caption) => hasPicture(row, view) && h(`figure.${view}`, picture(row, view), h("figcaption", caption));
  return [
    h("div.subject",
      h("div.views", h("figure.portrait", picture(row)), figure("original", "Original"), figure("normalised", "What the model saw")),
      h("div", headline(row, digits.best[row]), decided(row), facts(row)),
    ),
    digits.rival[row] !== null && later(explainDigit(row), (why) => evidence(row, why)),
  ];
}

function evidence(row, why) {
  return h("div.evidence",
    copies(row),
    sameWriter(row),
    why
      ? [neighbours(row, why), strokes(row), output(row), membership(why), styles(why)]
      : [output(row), h("p.elsewhere", "This file explains only the most suspect digits in full. ", h("code", "digitfuzz review"), " explains any.")],
  );
}

export function headline(row, best) {
  const label = digits.label[row];
  return h("p.headline",
    label === null ? `No ${LABEL}` : [`Given ${LABEL} `, h("b", named(label))],
    differs(row, best) && ["; best guess: ", h("b", bestWords(best))],
  );
}

function decided(row) {
  const own = () => ownCorrection(row) && h("button.plain", { onclick: () => takeBack(row) }, "Take back");
  return [
    h("p.verdict", badge(digits.verdict[row]), h("span.reason", digits.reason[row])),
    row === caseOf(row) && live(h("div.verdict"), () => [state.decisions.get(row)], () => [answers(row), own()]),
  ];
}

function facts(row) {
  const fact = (name, column, show) => digits[column][row] !== null && h("div", h("dt", name), h("dd", show(digits[column][row])));
  const listed = (filter, text) => (value) => link("a", listOf({ [filter]: value }), named(text ?? value));
  const blame = BLAMES[digits.blame[row]]?.[0];
  return h("dl.facts",
    fact(`Chance that the given ${LABEL} is wrong`, "p_wrong_label", chance),
    differs(row, digits.best[row]) && fact("Chance that the best guess is wrong", "p_best_wrong", chance),
    fact("Read as", "predicted", named),
    fact("Style", "style", (style) => listed("style", run.styles[style].coherent ? style : "none")(style)),
    fact("Writer", "writer", listed("writer")),
    digits.split[row] === "test" && fact("Split", "split", listed("split")),
    fact("Picture", "cause", listed("cause")),
    fact("Your model says", "model_predicted", (label) => [named(label), blame && ` (among the ${blame}s)`]),
  );
}

function thumbnail(row, caption) {
  const title = `${digits.id[row]}, of class ${classOf(row)}: ${digits.verdict[row]}`;
  return link("a.thumbnail", beside(row), { title, "aria-label": title }, picture(row), caption);
}

/** A row of digits for the class of a digit, and one for its rival. */
function comparison(row, title, rowsOf) {
  return h("section", h("h3", title), [classOf(row), digits.rival[row]].map((label, side) => {
    const rows = rowsOf(label, side);
    return h("div.side",
      h("b", { title: label }, named(label)),
      rows.length ? rows.map((other) => thumbnail(other)) : h("span.quiet", "none to show"),
    );
  }));
}

function copies(row) {
  const group = rowsWith("group", digits.group[row]);
  const others = group.filter((other) => other !== row).slice(0, MOST_COPIES);
  const caption = (other) => h("small", named(digits.label[other] ?? `no ${LABEL}`), `, ${digits.split[other]}`);
  return others.length > 0 && h("section",
    h("h3", `The same picture, ${plural(group.length - 1, "more time")}`),
    h("div.copies", others.map((other) => thumbnail(other, caption(other)))),
  );
}

function sameWriter(row) {
  const others = rowsWith("writer", digits.writer[row]).filter((other) => other !== row);
  return others.length > 0 &&
    comparison(row, "By the same writer, by label", (label) => typical(others.filter((other) => classOf(other) === label), EXAMPLES));
}

const neighbours = (row, why) =>
  comparison(row, "Most alike, by label", (_, side) => [...new Set(why.neighbours[side])].filter((other) => other >= 0));

function strokes(row) {
  const key = (colour, label) => h("span", h(`i.${colour}`), "speaks for ", named(label));
  return hasPicture(row, "strokes") && hasPicture(row, "normalised") && h("section",
    h("h3", "What each stroke speaks for"),
    h("div.strokes",
      strokesPicture(row),
      h("div",
        h("div.legend", key("first", classOf(row)), key("second", digits.rival[row])),
        h("p.quiet", "Found by rubbing out a little ink at a time. Grey ink makes little difference."),
      ),
    ),
  );
}

function membership({ sentences: [conclusion, ...figures], onCurve }) {
  return conclusion && h("section.membership",
    h("h3", "Membership: how typical it is of its class"),
    h("p", conclusion),
    h("details", h("summary", "The figures"), figures.map((text) => h("p.quiet", text)), onCurve && membershipCurve(...onCurve)),
  );
}

function output(row) {
  const [label, rival] = [classOf(row), digits.rival[row]];
  return h("section",
    h("h3", "Between ", named(label), " and ", named(rival)),
    triangles(row),
    link("a", listOf({ pair: pairKey(label, rival) }), "Why these two are confused"),
  );
}

function styles(why) {
  const grades = why.grades.flat();
  const bars = why.styles.flat().map((style, i) => grades[i] >= 0 && styleBar(run.styles[style], grades[i]));
  return bars.some(Boolean) && h("section", h("h3", "Membership of the nearest writing styles"), bars);
}

function styleBar({ sphere, label }, grade) {
  return link("a.grade", listOf({ style: sphere }),
    strip(typical(rowsWith("style", sphere), 2)),
    h("span", named(label), h("small", ` style ${sphere}`)),
    h("span.bar", h("i", { style: `width: ${100 * grade}%` })),
    grade.toFixed(2),
  );
}
