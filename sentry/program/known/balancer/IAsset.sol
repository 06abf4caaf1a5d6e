interface IAsset {}
