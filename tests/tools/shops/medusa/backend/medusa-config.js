const { defineConfig } = require("@medusajs/framework/utils")

module.exports = defineConfig({
  admin: { disable: true },
  modules: [
    {
      resolve: "@medusajs/medusa/order",
      options: { generateCustomDisplayId: async (order) => order.metadata?.name },
    },
    {
      resolve: "@medusajs/medusa/payment",
      options: { providers: [{ resolve: require.resolve("./providers"), id: "test" }] },
    },
  ],
})
