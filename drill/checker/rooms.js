/** Processes agree on the time to well within this. */
const CLOCK_SLACK_MS = 100;

/** What users were told of their places, by `<room> <user>`. The load takes at most one for each. */
class PlacesTold extends Map {
  hear({ op, subject, user, status, body, sentAt, answeredAt }) {
    const name = `${subject} ${user}`;
    const told = this.get(name) ?? { roomId: subject, user, ranks: new Set(), confirmedAt: Infinity };
    this.set(name, told);
    if (op === 'leave-place') told.hasLeft = true;
    else if (status === 404 && told.confirmedAt < sentAt) told.wasDenied = true;
    if (!body) return;
    told.confirmedAt = Math.min(told.confirmedAt, answeredAt);
    if (body.rank !== null) told.ranks.add(body.rank);
  }
}

/** No place was lost, no rank changed, calls followed the ranks, and only those who were called bought. */
function checkRooms({ tables, told, must }) {
  const placeOf = (roomId, user) => tables.placesOfRoom(roomId).find(({ userId }) => userId === user);
  const ranked = [];
  for (const { roomId, user, ranks, confirmedAt, hasLeft, wasDenied } of told.places.values()) {
    if (confirmedAt === Infinity) continue;
    const place = placeOf(roomId, user);
    const isKept = place && (hasLeft || (!wasDenied && place.state !== 'withdrawn'));
    must(isKept, `${user} lost their place in room ${roomId}`);
    must(ranks.size <= 1, `${user} was told the ranks ${[...ranks]} in room ${roomId}`);
    if (isKept && !hasLeft && ranks.size > 0) ranked.push({ ...place, rank: [...ranks][0] });
  }

  ranked.sort((a, b) => a.saleId.localeCompare(b.saleId) || a.rank - b.rank);
  const calledAt = (place) => Number(place?.calledAt ?? Infinity);
  for (const [index, place] of ranked.entries()) {
    const before = ranked[index - 1];
    if (before?.saleId !== place.saleId) continue;
    must(
      before.rank < place.rank && calledAt(before) - CLOCK_SLACK_MS <= calledAt(place),
      `room ${place.saleId} called rank ${place.rank} out of turn`,
    );
  }

  for (const { id: saleId, roomId } of tables.sales.filter((sale) => sale.roomId))
    for (const { id, userId, createdAt } of tables.ordersOfSale(saleId))
      must(
        calledAt(placeOf(roomId, userId)) - CLOCK_SLACK_MS <= createdAt,
        `order ${id} was bought out of turn`,
      );
}

module.exports = { checkRooms, PlacesTold };
