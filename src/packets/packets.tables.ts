import { holds, ownedByUser, type Tables } from '../platform';

export const PACKET_TABLES: Tables = {
  packets: {
    shardKey: 'id',
    rush: { kind: 'packet', title: 'greeting' },
    personal: {
      where: 'senderId = :userId',
      parts: { packet: 'SELECT id FROM packets WHERE senderId = :userId' },
      obstacles: {
        live_part: `packets FORCE INDEX (by_due) WHERE status = 'open' AND ${holds('recipients', ':quoted')}`,
      },
      erase: { senderId: ':alias', greeting: 'NULL', metadata: 'NULL' },
      eraseElsewhere:
        'UPDATE packets SET luckiestUserId = :alias WHERE id IN (:packetIds) AND luckiestUserId = :userId',
      hostText: { column: 'groupName' },
      withheld: ['passphraseDigest', 'luckiestUserId'],
    },
    timeline: [
      {
        id: 'id',
        columns: `'packet' AS type, id AS packetId, status, amount`,
        from: 'packets FORCE INDEX (by_sender) WHERE senderId = :userId',
      },
    ],
  },
  claims: {
    shardKey: 'packetId',
    personal: {
      ...ownedByUser(),
      parts: { packet: 'SELECT packetId FROM claims WHERE userId = :userId' },
      winsIndex: 'by_user',
    },
    timeline: [
      {
        id: 'entryId',
        columns: `'claim' AS type, packetId, 'settled' AS status, amount`,
        from: 'claims FORCE INDEX (by_user) WHERE userId = :userId',
      },
      {
        id: 'j.entryId',
        columns: `'claim' AS type, p.id AS packetId, 'rejected' AS status, j.reason`,
        from: 'rejections j FORCE INDEX (of_user) STRAIGHT_JOIN packets p ON p.id = j.subjectId WHERE j.userId = :userId',
      },
    ],
  },
};
