// Instantiates the module, in the page or in a worker. The function's source text is copied into
// workers, so it must use nothing outside itself.
"use strict";

// `createImports(runtime)` returns functions of viewer/platform/web/host.h. Calling any other
// import throws.
async function createRuntime(module, createImports) {
  const [WASI_BAD_DESCRIPTOR, WASI_NOT_IMPLEMENTED] = [8, 52];
  const MAX_JSON_DEPTH = 64;
  const encoder = new TextEncoder();
  let exports;
  let views;

  // Growing the memory detaches every view.
  function getViews() {
    if (!views?.bytes.length) {
      const { buffer } = exports.memory;
      views = {
        bytes: new Uint8Array(buffer),
        floats: new Float32Array(buffer),
        doubles: new Float64Array(buffer),
        data: new DataView(buffer),
      };
    }
    return views;
  }

  function readBytes(address, size) {
    return getViews().bytes.slice(address >>> 0, (address >>> 0) + size);
  }

  function readString(address, decoderOptions) {
    const size = getViews().bytes.indexOf(0, address >>> 0) - (address >>> 0);
    return new TextDecoder("utf-8", decoderOptions).decode(readBytes(address, size));
  }

  // A string is passed as a C string, and a Uint8Array as a terminated copy and its size.
  function callExport(name, ...values) {
    const allocations = [];
    function copyToMemory(bytes) {
      const address = exports.allocate(bytes.length + 1) >>> 0;
      if (!address) throw new Error("out of memory");
      allocations.push(address);
      getViews().bytes.set(bytes, address);
      getViews().bytes[address + bytes.length] = 0;
      return address;
    }
    try {
      return exports[name](...values.flatMap((value) => {
        if (typeof value === "string") return copyToMemory(encoder.encode(value));
        return value instanceof Uint8Array ? [copyToMemory(value), value.length] : value;
      }));
    } finally {
      for (const address of allocations) exports.release(address);
    }
  }

  // Calls a function that returns evc_status, and throws its error message.
  function runCommand(name, ...values) {
    if (callExport(name, ...values) !== 0) throw new Error(readString(exports.get_error()));
  }

  // Returns a json_type of viewer/platform/web/compat/jansson.h.
  function getJsonType(value) {
    if (value === null) return 7;
    if (typeof value === "boolean") return value ? 5 : 6;
    if (typeof value === "number") return Number.isInteger(value) ? 3 : 4;
    if (typeof value === "string") return 2;
    return Array.isArray(value) ? 1 : 0;
  }

  function createJsonNode(parent, key, value) {
    const text = typeof value === "string" ? value : null;
    if (key?.includes("\0") || text?.includes("\0")) throw new Error("a string contains \\u0000");
    const number = typeof value === "number" ? value : 0;
    const node = callExport("add_json_value", parent, key, getJsonType(value), number, text);
    if (!node) throw new Error("out of memory");
    return node;
  }

  function addJsonChildren(node, value, depth) {
    if (typeof value !== "object" || value === null) return;
    if (depth > MAX_JSON_DEPTH) throw new Error(`nesting is deeper than ${MAX_JSON_DEPTH} levels`);
    for (const [key, child] of Object.entries(value)) {
      addJsonChildren(createJsonNode(node, Array.isArray(value) ? null : key, child), child, depth + 1);
    }
  }

  function parseJson(textAddress, errorAddress, errorSize) {
    let root = 0;
    try {
      const value = JSON.parse(readString(textAddress, { fatal: true }));
      root = createJsonNode(0, null, value);
      addJsonChildren(root, value, 1);
      return root;
    } catch (error) {
      exports.free_json(root);
      const target = getViews().bytes.subarray(errorAddress, errorAddress + errorSize).fill(0);
      encoder.encodeInto(`not valid JSON: ${error.message}`, target.subarray(0, -1));
      return 0;
    }
  }

  // The module has a clock and entropy, and no files or environment.
  const wasi = {
    clock_time_get(clock, precision, address) {
      const milliseconds = clock === 0 ? Date.now() : performance.now();
      getViews().data.setBigUint64(address, BigInt(Math.round(milliseconds * 1e6)), true);
      return 0;
    },
    random_get(address, size) {
      crypto.getRandomValues(getViews().bytes.subarray(address, address + size));
      return 0;
    },
    environ_sizes_get(countAddress, sizeAddress) {
      getViews().data.setUint32(countAddress, 0, true);
      getViews().data.setUint32(sizeAddress, 0, true);
      return 0;
    },
    fd_prestat_get: () => WASI_BAD_DESCRIPTOR,
    proc_exit(status) {
      throw new Error(`the module exited with status ${status}`);
    },
  };

  const runtime = { getViews, readBytes, readString, callExport, runCommand };
  const functions = { ...wasi, parse_json: parseJson, ...createImports(runtime) };
  const imports = { host: {}, wasi_snapshot_preview1: {} };
  for (const { module: namespace, name } of WebAssembly.Module.imports(module)) {
    imports[namespace][name] = functions[name] ?? (() => {
      if (namespace === "host") throw new Error(`${name} is not available in this context`);
      return WASI_NOT_IMPLEMENTED;
    });
  }
  ({ exports } = await WebAssembly.instantiate(module, imports));
  exports._initialize?.();
  return runtime;
}
