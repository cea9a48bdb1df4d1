"""Buys, pays and refunds through the generated client, and prints what it was told."""

from datetime import datetime, timedelta, timezone
from os import environ
from uuid import uuid4

import openapi_client as q

admin, buyer = (
    q.ApiClient(q.Configuration(host=environ["QIANG_URL"], access_token=environ[token]))
    for token in ("ADMIN_TOKEN", "USER_TOKEN")
)
price = int(environ["PRICE"])


def key():
    return str(uuid4())


ends_at = datetime.now(timezone.utc) + timedelta(hours=1)
terms = q.CreateSaleDto(sku=key(), title="茶壶", price=price, ends_at=ends_at, releases=[q.ReleaseDto(quantity=1)])
sale = q.AdminSalesApi(admin).admin_sales_create(key(), terms)
q.AdminWalletsApi(admin).admin_wallets_deposit(key(), environ["USER_ID"], q.TransferDto(amount=price))

purchase_key, order_id = key(), None
while not order_id:
    order_id = q.PurchasesApi(buyer).purchases_purchase(sale.id, purchase_key).order_id
order = q.PaymentsApi(buyer).payments_pay(order_id)
refund = q.AdminRefundsApi(admin).admin_refunds_request(key(), order.id)
print(sale.title, order.status, refund.status, refund.amount)

try:
    q.PaymentsApi(buyer).payments_pay(sale.id)
except q.ApiException as error:
    print(error.data.code)

done = []
while not done:
    events = [event.actual_instance for event in q.EventsApi(admin).events_list().items]
    done = [event for event in events if isinstance(event, q.RefundCompletedEvent) and event.id]
print(done[0].type, done[0].data.amount)
