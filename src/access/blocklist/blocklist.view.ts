export class BlockView {
  userId!: string;
  createdAt!: Date;
}

export class BlockStatusView {
  userId!: string;
  blocked!: boolean;
  blockedAt!: Date | null;
}
