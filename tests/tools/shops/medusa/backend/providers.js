// Payment providers that take money. One pays every refund, and the other declines them all.
const { MedusaError, ModuleProvider, Modules } = require("@medusajs/framework/utils")
const { SystemPaymentProvider } = require("@medusajs/payment/dist/providers/system")

class Paying extends SystemPaymentProvider {
  static identifier = "card"
}

class NoRefunds extends SystemPaymentProvider {
  static identifier = "stubborn"

  async refundPayment() {
    throw new MedusaError(MedusaError.Types.NOT_ALLOWED, "The card is closed")
  }
}

exports.default = ModuleProvider(Modules.PAYMENT, { services: [Paying, NoRefunds] })
