/** Processes agree on the time to well within this. */
const CLOCK_SLACK_MS = 100;

/** What users were told of their places, by `<room> <user>`. */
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
  const placesOf = (roomId, user) => tables.placesOfRoom(roomId).filter(({ userId }) => userId === user);
  const ranked = [];
  for (const { roomId, user, ranks, confirmedAt, hasLeft, wasDenied } of told.places.values()) {
    if (confirmedAt === Infinity) continue;
    const places = placesOf(roomId, user);
    const first = places.find(({ rejoins }) => !rejoins);
    const isKept = first && (hasLeft || (!wasDenied && places.every(({ state }) => state !== 'withdrawn')));
    must(isKept, `${user} lost their place in room ${roomId}`);
    // A request that is repeated after its place has lapsed takes a new one, whose rank is its number.
    const placeAt = (rank) => places.find(({ rejoins, number }) => rejoins > 0 && number === rank) ?? first;
    const firstRanks = [...ranks].filter((rank) => placeAt(rank) === first);
    must(firstRanks.length <= 1, `${user} was told the ranks ${firstRanks} in room ${roomId}`);
    if (isKept && !hasLeft && firstRanks.length <= 1)
      ranked.push(...[...ranks].map((rank) => ({ ...placeAt(rank), rank })));
  }

  ranked.sort((a, b) => a.saleId.localeCompare(b.saleId) || a.rank - b.rank);
  const calledAt = (place) => Number(place.calledAt ?? Infinity);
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
        placesOf(roomId, userId).some((place) => calledAt(place) - CLOCK_SLACK_MS <= createdAt),
        `order ${id} was bought out of turn`,
      );
}

module.exports = { checkRooms, PlacesTold };
