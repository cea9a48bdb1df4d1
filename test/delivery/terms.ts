export const DELIVERY = {
  options: [
    { code: 'post', title: 'Post', fee: 800, countries: ['CN', 'SG'] },
    { code: 'air', title: 'Air', fee: 2_500 },
    { code: 'pickup', title: 'Pick it up', fee: 0, needsAddress: false },
  ],
};

export const HOME = {
  name: 'Li Wei',
  phone: '+86 138 0000 0000',
  line1: '1 Tea Street',
  city: 'Hangzhou',
  country: 'CN',
};
