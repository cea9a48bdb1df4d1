const { measureAnswers, warmUp } = require('../measure');

exports.about = "node:http, which checks the token's signature and answers";
exports.isBaseline = true;

exports.run = async (stage) => {
  await stage.startBaseline('bare');
  await warmUp(stage, {});
  return measureAnswers(stage, {}, ['200']);
};
