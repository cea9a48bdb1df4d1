import { readFileSync } from 'node:fs';

const document = JSON.parse(readFileSync('openapi.json', 'utf8'));

/** Every object in the document, with the way to it. */
function* walk(node, path = '') {
  if (typeof node !== 'object' || node === null) return;
  yield [path, node];
  for (const [name, child] of Object.entries(node)) yield* walk(child, `${path}/${name}`);
}

const pathsWhere = (isWanted) =>
  [...walk(document)].filter(([path, node]) => isWanted(node, path)).map(([path]) => path);

describe('openapi.json', () => {
  it('has int64 for every integer that may not fit in 32 bits', () => {
    const fits = ({ minimum, maximum }) => minimum >= -(2 ** 31) && maximum < 2 ** 31;
    const narrow = pathsWhere((node) => node.type === 'integer' && node.format !== 'int64' && !fits(node));
    expect(narrow).toEqual(['/components/schemas/Problem/properties/status']);
  });

  it('has no amount that is a fraction', () => {
    expect(pathsWhere((node, path) => node.type === 'number' && !path.endsWith('/odds'))).toEqual([]);
  });

  /** Before you add a name, make sure that leaving the field out neither means "all" nor drops a guard. */
  it('lets a request say null only where that is harmless, or clears a value', () => {
    const harmless = [
      ...['channel', 'greeting', 'imageUrl', 'kind', 'limitPer', 'listPrice', 'metadata', 'note', 'openId'],
      ...['pace', 'prizes', 'reference', 'returnUrl', 'slots', 'solution', 'strategy'],
    ];
    const nullable = pathsWhere((node, path) => node.nullable && /Dto\/|\/parameters\//.test(path))
      .map((path) => path.replace(/.*\/(\w+)\/properties\//, '$1.'))
      .filter((field) => !harmless.includes(field.split('.')[1]));
    expect(nullable.sort()).toEqual([
      'AddressDto.line2',
      'AddressDto.postalCode',
      'AddressDto.region',
      'ChallengeDto.packetId',
      'ChallengeDto.rainId',
      'ChallengeDto.roomId',
      'ChallengeDto.saleId',
      'ChooseDeliveryDto.address',
      'ClaimDto.passphrase',
      'EditPromotionDto.delivery',
      'EditPromotionDto.perUserLimit',
      'EditSaleDto.delivery',
      'EditSaleDto.earlyAccess',
      'EditSaleDto.group',
      'EditSaleDto.visibleAt',
      'EditWaitingRoomDto.opensAt',
      'PayeeDto.name',
      'PromotionSaleDto.endsAt',
      'PurchaseDto.pass',
      'WaitingRoomDto.opensAt',
    ]);
  });
});
