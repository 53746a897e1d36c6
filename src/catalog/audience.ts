/** The public sees neither hidden categories, nor what is below them, nor unpublished products. */
export type Audience = 'public' | 'admin';
