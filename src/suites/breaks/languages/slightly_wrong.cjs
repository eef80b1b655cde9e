// git exec-lead copies this function, as one line, into a file that it breaks. It gives a value of
// the same type and shape as `value`, that is not equal to it.
/* eslint no-unused-vars: off */

function _slightly_wrong(value, depth = 0) {
  const inner = (part) => (depth > 3 ? part : _slightly_wrong(part, depth + 1));
  if (value === undefined && depth === 0) throw new TypeError("there is no value to change");
  if (typeof value === "boolean") return !value;
  if (typeof value === "number") return Number.isFinite(value) ? value + 1 : 1;
  if (typeof value === "bigint") return value + BigInt(1);
  if (typeof value === "string") return value + "x";
  if (value === null || typeof value !== "object") return depth > 0 ? value : undefined;
  if (value instanceof Promise) return value.then((result) => _slightly_wrong(result, depth));
  if (value instanceof Date) return new Date(value.getTime() + 86400000);
  if (value instanceof Set) return new Set(inner([...value]));
  if (value instanceof Map) return new Map([...value].map(([key, part]) => [key, inner(part)]));
  if (Array.isArray(value)) return value.length > 0 ? value.map((part) => inner(part)) : ["x"];
  const prototype = Object.getPrototypeOf(value);
  const isPlain = prototype === null || Object.getPrototypeOf(prototype) === null;
  if (!isPlain && depth > 0) return value;
  if (ArrayBuffer.isView(value)) return Uint8Array.prototype.map.call(value, (part) => part + 1);
  const changed = Object.fromEntries(Object.entries(value).map(([key, part]) => [key, inner(part)]));
  const differs = Object.keys(value).some((key) => changed[key] !== value[key]);
  if (differs) return Object.assign(Object.create(prototype), changed);
  return depth > 0 ? value : undefined;
}
