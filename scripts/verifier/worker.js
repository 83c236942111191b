// The verifier page's worker: it starts Python from the files within the page, and runs the audit there.

const SITE = "/site";
let ready;

function bytesOf(base64) {
  return Uint8Array.fromBase64?.(base64) ?? Uint8Array.from(atob(base64), (each) => each.charCodeAt(0));
}

async function start(files) {
  const imported = (name) => import(`data:text/javascript;base64,${files[name]}`);
  postMessage({ loading: "Starting Python" });
  // Pyodide fetches its parts by name. The page's policy would let no real request through.
  globalThis.fetch = async (url) =>
    new Response(bytesOf(files[String(url).split("/").pop()]), { headers: { "Content-Type": "application/wasm" } });
  const [{ loadPyodide }, runtime, library] = await Promise.all(
    ["pyodide.mjs", "pyodide.asm.mjs", "libsodium.mjs"].map(imported),
  );
  const python = await loadPyodide({ indexURL: "page://files/", createPyodideModule: runtime.default });
  python.registerJsModule("libsodium", { opens: opener(await library.default()) });

  postMessage({ loading: "Loading the rules" });
  for (const name of Object.keys(files).filter((each) => /\.whl$|^claimledger\.zip$/.test(each))) {
    python.unpackArchive(bytesOf(files[name]), "zip", { extractDir: SITE });
  }
  python.runPython(`import sys; sys.dont_write_bytecode = True; sys.path.insert(0, "${SITE}")`);
  const { check } = python.pyimport("ledger.report.verifier");
  postMessage({ loading: null });
  return { python, check };
}

// libsodium's `crypto_sign_open`, which is what checks every signature outside the browser too.
function opener(sodium) {
  if (sodium._sodium_init() < 0) throw new Error("libsodium could not start");
  return (signedBytes, keyBytes) => {
    const [signed, key] = [signedBytes.toJs(), keyBytes.toJs()];
    const at = sodium._malloc(key.length + signed.length);
    sodium.HEAPU8.set(key, at);
    sodium.HEAPU8.set(signed, at + key.length);
    // Its length is 64 bits wide, and is passed in two halves.
    const failed = sodium._crypto_sign_open(0, 0, at + key.length, signed.length, 0, at);
    sodium._free(at);
    return key.length === 32 && failed === 0;
  };
}

onmessage = async ({ data: { files, turn, file, terms } }) => {
  try {
    if (files) return void (await (ready = start(files)));
    const { python, check } = await ready;
    const bytes = new Uint8Array(await file.arrayBuffer());
    python.FS.writeFile("/tmp/given", bytes);
    const progress = (step, done, total) => postMessage({ turn, step, done, total });
    postMessage({ turn, result: check("/tmp/given", file.name, JSON.stringify(terms), progress) });
  } catch (error) {
    postMessage({ crash: String(error.message ?? error).trim().split("\n").pop().slice(0, 300) });
  }
};
