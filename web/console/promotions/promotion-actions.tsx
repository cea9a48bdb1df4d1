import type { Schemas } from 'qiang/client';
import { api } from '../../common/api';
import { t } from '../../common/language';
import { titleOf } from '../../common/names';
import { deliveryField } from '../delivery/delivery-field';
import { Action } from '../forms/action';
import { optional, required } from '../forms/fields';
import { hasPassed, is } from '../forms/kinds';
import { RoomTerms } from '../rooms/room-terms';
import { Switches } from '../sales/switches';
import { checkWindow, isUnchanged, priceDoubt, titleField } from '../sales/terms';
import { EditSlots } from './edit-slots';
import { limitField, OFFER_FIELDS, offerOf } from './offers';
import { PostponePromotion } from './postpone';

export type Promotion = Schemas['AdminPromotionView'];

export function PromotionActions({ promotion }: { promotion: Promotion }) {
  if (promotion.closedAt) return null;
  const { id, title, perUserLimit, delivery } = promotion;
  return (
    <>
      {promotion.status !== 'ended' && <AddSale promotion={promotion} />}
      <Action
        needs="PATCH promotions/{id}"
        label={t('Edit')}
        title={t('Edit “{title}”', { title: titleOf(promotion) })}
        note={t('A sale keeps a limit or a delivery of its own. The others follow these.')}
        confirm={t('Save')}
        fields={{
          title: titleField(title),
          perUserLimit: limitField(perUserLimit),
          delivery: deliveryField(delivery),
        }}
        submit={({ title: newTitle, perUserLimit: newLimit = null, delivery: newDelivery = null }) => {
          const body = {
            title: newTitle === title ? undefined : newTitle,
            perUserLimit: newLimit === perUserLimit ? undefined : newLimit,
            delivery: isUnchanged(newDelivery, delivery) ? undefined : newDelivery,
          };
          return api.patch('/v1/admin/promotions/{id}', { id, body });
        }}
      />
      <PostponePromotion promotion={promotion} />
      {promotion.slots.length > 0 && <EditSlots promotion={promotion} />}
      {promotion.status === 'scheduled' && !promotion.waitingRoom && (
        <RoomTerms of="promotions" subject={promotion} />
      )}
      <Switches of="promotions" subject={promotion} />
    </>
  );
}

function AddSale({ promotion }: { promotion: Promotion }) {
  const { id, slots, startsAt, endsAt } = promotion;
  const question = {
    needs: 'POST promotions/{id}/sales' as const,
    label: t('Add a sale'),
    title: t('Add a sale to “{title}”', { title: titleOf(promotion) }),
    doubts: (offer: { price: number }) => [priceDoubt({ ...offer, delivery: promotion.delivery })],
    submit: (offer: Parameters<typeof offerOf>[0], key: string) =>
      api.post('/v1/admin/promotions/{id}/sales', { id, key, body: offerOf(offer) }),
  };
  const hours = {
    startsAt: optional(is.time, {
      label: t('Starts'),
      value: hasPassed(startsAt) ? null : startsAt,
      hint: t('Now, if left empty'),
    }),
    endsAt: required(is.futureTime, { label: t('Ends'), value: endsAt }),
  };
  return slots.length > 0 ? (
    <Action
      {...question}
      tone="primary"
      fields={OFFER_FIELDS}
      note={t('It is added to each slot that has not ended.')}
    />
  ) : (
    <Action {...question} tone="primary" fields={{ ...OFFER_FIELDS, ...hours }} check={checkWindow} />
  );
}
