import java.time.OffsetDateTime;
import java.util.UUID;
import org.openapitools.client.*;
import org.openapitools.client.api.*;
import org.openapitools.client.model.*;

/** Buys, pays and refunds through the generated client, and prints what it was told. */
public class Shop {
  static ApiClient client(String token) {
    var client = new ApiClient();
    client.updateBaseUri(System.getenv("QIANG_URL"));
    return client.setRequestInterceptor(request -> request.header("Authorization", "Bearer " + System.getenv(token)));
  }

  static String key() {
    return UUID.randomUUID().toString();
  }

  public static void main(String[] args) throws Exception {
    ApiClient admin = client("ADMIN_TOKEN"), buyer = client("USER_TOKEN");
    long price = Long.parseLong(System.getenv("PRICE"));
    var terms = new CreateSaleDto().sku(key()).title("茶壶").price(price).endsAt(OffsetDateTime.now().plusHours(1));
    var sale = new AdminSalesApi(admin).adminSalesCreate(key(), terms.addReleasesItem(new ReleaseDto().quantity(1)));
    new AdminWalletsApi(admin).adminWalletsDeposit(key(), System.getenv("USER_ID"), new TransferDto().amount(price));

    var purchases = new PurchasesApi(buyer);
    String purchaseKey = key();
    PurchaseView purchase;
    do purchase = purchases.purchasesPurchase(sale.getId(), purchaseKey, null, new PurchaseDto());
    while (purchase.getOrderId() == null);
    var order = new PaymentsApi(buyer).paymentsPay(purchase.getOrderId(), new WalletPaymentDto());
    var refund = new AdminRefundsApi(admin).adminRefundsRequest(key(), order.getId(), new RefundDto());
    System.out.println(sale.getTitle() + " " + order.getStatus() + " " + refund.getStatus() + " " + refund.getAmount());

    try {
      new PaymentsApi(buyer).paymentsPay(sale.getId(), new WalletPaymentDto());
    } catch (ApiException error) {
      System.out.println(buyer.getObjectMapper().readValue(error.getResponseBody(), Problem.class).getCode());
    }

    while (true)
      for (var event : new EventsApi(admin).eventsList(null, null, null, null).getItems())
        if (event.getActualInstance() instanceof RefundCompletedEvent done && done.getId() != null) {
          System.out.println(done.getType() + " " + done.getData().getAmount());
          return;
        }
  }
}
