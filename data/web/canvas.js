// Implements render/draw/canvas/host.h.
"use strict";

function createCanvasHost(runtime) {
  const [PATH_MOVE, PATH_LINE, PATH_CURVE] = [0, 1, 2];
  const MAX_CACHED_COLOURS = 4096;
  const contexts = new Map();
  const patterns = new WeakMap();
  const colours = new Map();
  let lastHandle = 0;

  // `colour` is 0xTTRRGGBB, where TT is 255 minus alpha.
  function formatColour(colour) {
    if (!colours.has(colour)) {
      if (colours.size === MAX_CACHED_COLOURS) colours.clear();
      const rgba = ((colour << 8) | (~colour >>> 24)) >>> 0;
      colours.set(colour, "#" + rgba.toString(16).padStart(8, "0"));
    }
    return colours.get(colour);
  }

  function getTransformedContext(handle, matrixAddress) {
    const context = contexts.get(handle);
    const values = runtime.getViews().doubles;
    const i = matrixAddress >>> 3;
    context.setTransform(
      values[i], values[i + 1], values[i + 2], values[i + 3], values[i + 4], values[i + 5]);
    return context;
  }

  function readDoubles(address, count) {
    return runtime.getViews().doubles.subarray(address >>> 3, (address >>> 3) + count);
  }

  const imports = {
    create_canvas(width, height, opaque) {
      const canvas = Object.assign(document.createElement("canvas"), { width, height });
      const context = canvas.getContext("2d", { alpha: !opaque });
      if (!context) return 0;
      context.lineCap = "round";
      context.lineJoin = "round";
      contexts.set(++lastHandle, context);
      return lastHandle;
    },

    destroy_canvas(handle) {
      // Resizing releases the pixels at once, without waiting for garbage collection.
      if (contexts.has(handle)) contexts.get(handle).canvas.width = 0;
      contexts.delete(handle);
    },

    set_path(handle, address, length) {
      const context = contexts.get(handle);
      const path = runtime.getViews().floats;
      context.resetTransform();
      context.beginPath();
      for (let i = address >>> 2, end = i + length; i < end; ) {
        const verb = path[i++];
        if (verb === PATH_MOVE) {
          context.moveTo(path[i++], path[i++]);
        } else if (verb === PATH_LINE) {
          context.lineTo(path[i++], path[i++]);
        } else if (verb === PATH_CURVE) {
          context.bezierCurveTo(path[i++], path[i++], path[i++], path[i++], path[i++], path[i++]);
        } else {
          context.closePath();
        }
      }
    },

    fill(handle, colour) {
      const context = contexts.get(handle);
      context.fillStyle = formatColour(colour);
      context.fill();
    },

    stroke(handle, matrix, colour, width, dashes, dashCount) {
      const context = getTransformedContext(handle, matrix);
      context.strokeStyle = formatColour(colour);
      context.lineWidth = width;
      if (dashCount) context.setLineDash([...readDoubles(dashes, dashCount)]);
      context.stroke();
      if (dashCount) context.setLineDash([]);
    },

    // A tile is never drawn on after its first use, so its pattern is cached.
    fill_tiled(handle, matrix, tileHandle) {
      const context = getTransformedContext(handle, matrix);
      const tile = contexts.get(tileHandle).canvas;
      if (!patterns.has(tile)) patterns.set(tile, context.createPattern(tile, "repeat"));
      context.fillStyle = patterns.get(tile);
      context.fill();
    },

    fill_gradient(handle, matrix, address, count) {
      const context = getTransformedContext(handle, matrix);
      const stops = readDoubles(address, 2 * count);
      const bottom = stops.at(-2);
      const gradient = context.createLinearGradient(0, 0, 0, bottom);
      for (let i = 0; i < stops.length; i += 2) {
        gradient.addColorStop(stops[i] / bottom, formatColour(stops[i + 1]));
      }
      context.fillStyle = gradient;
      context.fill();
    },

    push_clip(handle) {
      contexts.get(handle).save();
      contexts.get(handle).clip();
    },

    pop_clip(handle) {
      contexts.get(handle).restore();
    },

    draw_canvas(handle, matrix, source, opacity) {
      const context = getTransformedContext(handle, matrix);
      context.globalAlpha = opacity;
      context.drawImage(contexts.get(source).canvas, 0, 0);
      context.globalAlpha = 1;
    },

    flush_layer(handle, layerHandle, left, top, width, height, opacity) {
      const context = contexts.get(handle);
      const layer = contexts.get(layerHandle);
      context.resetTransform();
      context.globalAlpha = opacity;
      context.drawImage(layer.canvas, left, top, width, height, left, top, width, height);
      context.globalAlpha = 1;
      layer.resetTransform();
      layer.clearRect(left, top, width, height);
    },
  };
  return { imports, getCanvas: (handle) => contexts.get(handle).canvas };
}
