// The page's data, undoing what _packing.py did. The rest of the script starts once it is here.

const MISSING = -(2 ** 31);

/** The findings and tables of _contents.py. */
export const run = {};
/** The records, column by column, with null where one is empty: `digits.label[row]`. */
export const digits = {};
/** Offline, for each view of a digit: its sheets, still packed, and each row's slot in them. */
export const albums = {};

export async function unpackRun() {
  const data = JSON.parse(document.getElementById("data").textContent);
  Object.assign(run, await unpackJson(data.run));
  await Promise.all([
    ...Object.entries(data.columns).map(async ([name, column]) => {
      digits[name] = await unpackColumn(column);
    }),
    ...Object.entries(data.albums).map(async ([view, album]) => {
      albums[view] = { ...album, slots: await unpackColumn(album.slots) };
    }),
  ]);
}

export async function unpack(text) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  const stream = new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

async function unpackJson(text) {
  return JSON.parse(new TextDecoder().decode(await unpack(text)));
}

export async function unpackColumn({ codes, texts, scale }) {
  const [bytes, distinct] = await Promise.all([unpack(codes), texts && unpackJson(texts)]);
  const n = bytes.length / 4;
  const values = new Array(n);
  for (let i = 0; i < n; i++) {
    const code = bytes[i] | (bytes[n + i] << 8) | (bytes[2 * n + i] << 16) | (bytes[3 * n + i] << 24);
    values[i] = code === MISSING ? null : distinct ? distinct[code] : code / scale;
  }
  return values;
}
