import { define } from './core/element';
import { Packet } from './luck/packet';
import { Rain } from './luck/rain';
import { Wallet } from './wallet';
import { Orders } from './order/orders';
import { Promotion } from './sale/promotion';
import { Sale } from './sale/sale';

// A framework imports this on its server too, where there is nothing to define.
if (typeof customElements !== 'undefined') {
  define('qiang-sale', Sale, 'saleId', ['payWith', 'address']);
  define('qiang-promotion', Promotion, 'promotionId', ['payWith', 'address']);
  define('qiang-packet', Packet, 'packetId', ['senderName']);
  define('qiang-rain', Rain, 'rainId');
  define('qiang-wallet', Wallet, undefined, ['payWith']);
  define('qiang-orders', Orders, undefined, ['payWith', 'address']);
}
