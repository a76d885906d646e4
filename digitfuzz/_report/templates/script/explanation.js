// Why a digit got its verdict, with what a person needs to judge it.

import { badge, mark } from "report/card.js";
import { membershipCurve } from "report/charts/membership.js";
import { triangles } from "report/charts/triangles.js";
import { isDecidedNow } from "report/decisions.js";
import { h, named } from "report/dom.js";
import { fieldPicture, picture, strip, strokesPicture } from "report/picture.js";
import { reopen } from "report/review.js";
import { beside, link, listOf } from "report/route.js";
import { caseOf, classOf, digits, hasAlbum, hasFields, hasPicture, isDigit, isField, opponent, pairKey, rowsWith, run, typical } from "report/run.js";
import { command, runFolder } from "report/shell.js";
import { live } from "report/state.js";
import { BLAMES, chance, LABEL, plural, TERMS } from "report/words.js";

const EXAMPLES = 5;
const MOST_COPIES = 10;
const ON_SURFACE = 0.001; // of the radius

export function explanation(row) {
  if (!hasFields) return aboutDigit(row);
  const [field, digit] = [caseOf(row), isDigit(row) ? row : digits.doubtful[row]];
  return [
    h("div.whole-field", fieldPicture(field, digit), headline(field), decided(field), facts(field)),
    digit !== null && h("section.marked", h("h3", "The marked digit"), aboutDigit(digit)),
  ];
}

function aboutDigit(row) {
  const isRead = digits.predicted[row] !== null;
  const alike = isRead && [copies(row), sameWriter(row), neighbours(row)].filter(Boolean);
  return [
    h("div.subject", pictures(row), h("div", headline(row), decided(row), facts(row))),
    isRead && h("div.evidence", withBorders(alike), strokes(row), output(row), membership(row), styles(row), elsewhere(row)),
  ];
}

function pictures(row) {
  const figure = (view, caption) => h(`figure.${view}`, picture(row, view), h("figcaption", caption));
  return h("div.views",
    figure("portrait", "As written"),
    hasPicture(row, "original") && figure("original", "Original"),
    hasPicture(row, "normalised") && figure("normalised", "What the model saw"),
  );
}

function headline(row) {
  const [label, predicted] = [digits.label[row], digits.predicted[row]];
  return h("p.headline",
    !label ? `No ${LABEL}` : [hasFields ? "Typed " : "Labelled ", h("b", named(label))],
    predicted !== null && [", read as ", h("b", named(predicted))],
  );
}

function decided(row) {
  const takeBack = (isNew) => isNew && h("button.plain", { onclick: () => reopen([row]) }, "Take back");
  return [
    h("p.verdict",
      badge(digits.verdict[row]),
      row === caseOf(row) && [mark(row), live(h("span"), () => [isDecidedNow(row)], takeBack)],
    ),
    h("p.reason", digits.reason[row]),
  ];
}

function facts(row) {
  const fact = (name, column, show) =>
    digits[column][row] !== null &&
    h("div", h("dt", { title: TERMS[name] }, name), h("dd", show(digits[column][row])));
  const listed = (filter, text) => (value) => link("a", listOf({ [filter]: value }), named(text ?? value));
  const blame = BLAMES[digits.blame[row]]?.[0];
  return h("dl.facts",
    fact("Second opinion", "second_opinion", named),
    fact(`Chance of a wrong ${isField(row) ? "value" : "label"}`, "p_wrong_label", chance),
    fact("Chance of a misreading", "p_misread", chance),
    fact("Suspicion", "suspicion", (value) => value.toFixed(2)),
    fact("Membership", "membership", (value) => value.toFixed(2)),
    fact("Style", "style", (style) => listed("style", run.styles[style].coherent ? style : "none")(style)),
    fact("Writer", "writer", listed("writer")),
    run.labelled && fact("Split", "split", listed("split")),
    fact("Picture", "cause", listed("cause")),
    fact("Your model says", "model_predicted", (label) => [named(label), blame && ` (among the ${blame}s)`]),
  );
}

function thumbnail(row, caption) {
  const title = `${digits.id[row]}, ${run.labelled ? "labelled" : "read as"} ${classOf(row)}: ${digits.verdict[row]}`;
  return link(`a.thumbnail.${digits.verdict[row]}`, beside(row), { title, "aria-label": title },
    picture(row),
    caption,
  );
}

/** Say, under the last of some sections, what the coloured borders of their thumbnails mean. */
function withBorders(sections) {
  const isUsed = (verdict) => sections.some((section) => section.querySelector(`.thumbnail.${verdict}`));
  const used = ["mislabelled", "outlier", "ambiguous"].filter(isUsed);
  if (used.length) sections.at(-1).append(h("p.borders", "A coloured border is that digit's own verdict: ", used.map(badge)));
  return sections;
}

/** A row of digits for each of two classes. */
function comparison(title, sides) {
  return h("section", h("h3", title), sides.map(([label, rows]) =>
    h("div.side",
      h("b", { title: label }, named(label)),
      rows.length ? rows.map((other) => thumbnail(other)) : h("span.quiet", "none to show"),
    )));
}

function copies(row) {
  const group = rowsWith("group", digits.group[row]);
  const others = group.filter((other) => other !== row).slice(0, MOST_COPIES);
  const caption = (other) => h("small", named(classOf(other)), `, ${digits.split[other]}`);
  return others.length > 0 && h("section",
    h("h3", `The same picture, ${plural(group.length - 1, "more time")}`),
    h("div.copies", others.map((other) => thumbnail(other, caption(other)))),
  );
}

function sameWriter(row) {
  const others = rowsWith("writer", digits.writer[row]).filter((other) => other !== row);
  const side = (label) => [label, typical(others.filter((other) => classOf(other) === label), EXAMPLES)];
  return digits.writer[row] !== null &&
    comparison(`By the same writer, ${run.labelled ? "labelled" : "read as"}…`, [classOf(row), opponent(row)].map(side));
}

function neighbours(row) {
  const nearest = run.explanations[row]?.neighbours;
  const title = run.labelled ? "Most alike in training, labelled…" : "Most alike in this batch, read as…";
  const side = (label, i) => [label, [...new Set(nearest[i])].filter((other) => other >= 0)];
  return nearest && comparison(title, [classOf(row), digits.rival[row]].map(side));
}

function strokes(row) {
  const key = (colour, label) => h("span", h(`i.${colour}`), "speaks for ", named(label));
  return hasPicture(row, "strokes") && hasPicture(row, "normalised") && h("section",
    h("h3", "What each stroke speaks for"),
    h("div.strokes",
      strokesPicture(row),
      h("div",
        h("div.legend", key("first", classOf(row)), key("second", digits.rival[row])),
        h("p.quiet", "This is found by rubbing out a little ink at a time, and seeing which way the output of the final model moves. Grey ink makes little difference."),
      ),
    ),
  );
}

function membership(row) {
  const { sphere, distance, radius, membership: value } = run.explanations[row]?.own ?? {};
  if (sphere === undefined) return null;
  const reach = distance / radius;
  const own = digits.style[row];
  return h("section",
    h("h3", { title: TERMS.Membership }, `Why a membership of ${value.toFixed(2)}`),
    h("p.quiet",
      "Each style is held in a sphere. This digit lies ", distance.toFixed(2), " from the centre of ",
      link("a", listOf({ style: String(sphere) }), `style ${sphere}`), `, whose radius is ${radius.toFixed(2)}. `,
      Math.abs(reach - 1) < ON_SURFACE && "It is one of the digits that fix the sphere. Those lie on its surface, where the membership is exactly 0.5. ",
      own !== String(sphere) && `That sphere gives it most, though the nearest centre is that of ${run.styles[own].coherent ? `style ${own}` : "a group that is no style"}.`,
    ),
    membershipCurve(reach, value),
  );
}

/** Only the most doubtful digits are explained in full, so that the page is quick to make. */
function elsewhere(row) {
  const isWhole = hasPicture(row, "strokes") || (row in run.explanations && !hasAlbum("strokes"));
  const missing = row in run.explanations ? "coloured strokes" : "neighbours and membership";
  return !isWhole && h("p.elsewhere",
    `Only the most doubtful digits have their ${missing} in this page. For this one, run `,
    h("code", command("inspect", runFolder(), ...(digits.id[row].startsWith("-") ? ["--"] : []), digits.id[row])));
}

function output(row) {
  const [label, rival] = [classOf(row), digits.rival[row]];
  return h("section",
    h("h3", { title: TERMS.Decision }, `Fuzzy output: decision ${digits.decision[row].toFixed(2)}`),
    triangles(row),
    link("a", listOf({ pair: pairKey(label, rival) }), "The map of ", named(label), " and ", named(rival)),
  );
}

function styles(row) {
  const explained = run.explanations[row];
  if (!explained) return null;
  const grades = explained.grades.flat();
  const bars = explained.styles.flat().map((style, i) => grades[i] >= 0 && styleBar(run.styles[style], grades[i]));
  return h("section", h("h3", "Membership of the nearest styles"), bars);
}

function styleBar({ sphere, label }, grade) {
  return link("a.grade", listOf({ style: sphere }),
    strip(typical(rowsWith("style", sphere), 2)),
    h("span", named(label), h("small", ` style ${sphere}`)),
    h("span.bar", h("i", { style: `width: ${100 * grade}%` })),
    grade.toFixed(2),
  );
}
