// The default ids are hashes of absolute paths, so the bundle would differ in each checkout.
module.exports = { optimization: { moduleIds: "natural", chunkIds: "natural" } };
